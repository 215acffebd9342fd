// Finds the host's index among one layer's weights and thresholds, without a division.
module parallel_locator #(
    parameter int Rows       = 40,
    parameter int Columns    = 11,
    parameter int IndexBits  = 10,
    parameter int FirstIndex = 0
) (
    input  logic                 clk_i,
    input  logic [IndexBits-1:0] index_i,
    output logic [     Rows-1:0] row_o,     // one-hot, a clock later; zero for another layer's index
    output logic [  Columns-1:0] column_o
);

  logic [Rows-1:0] row_d;
  logic [Columns-1:0] column_d;

  for (genvar row = 0; row < Rows; row++) begin : gen_row
    logic [Columns-1:0] hits, hits_so_far;

    for (genvar column = 0; column < Columns; column++) begin : gen_column
      assign hits[column] = index_i == IndexBits'(FirstIndex + row * Columns + column);
    end

    if (row == 0) begin : gen_first
      assign hits_so_far = hits;
    end else begin : gen_later
      assign hits_so_far = hits | gen_row[row-1].hits_so_far;
    end

    assign row_d[row] = hits != '0;
  end

  assign column_d = gen_row[Rows-1].hits_so_far;

  always_ff @(posedge clk_i) {row_o, column_o} <= {row_d, column_d};

endmodule
