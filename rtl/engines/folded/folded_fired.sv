// The senders that fired in a step, each listed by its row of weights. A list can be read while it grows.
module folded_fired
  import samnet_pkg::*;
#(
    parameter  int Senders      = 10,
    parameter  int Lists        = 2,   // or 1
    parameter  int RowBits      = 8,
    localparam int PositionBits = $clog2(Senders + 1)
) (
    input logic clk_i,

    input  logic [Lists-1:0] empty_i,
    output logic [Lists-1:0] whole_o,  // every sender has had its turn

    input logic               write_list_i,
    input logic               sender_i,      // has its turn
    input logic               spike_i,
    input logic [RowBits-1:0] row_i,
    input logic               close_i,

    input  logic                    read_list_i,
    input  logic [PositionBits-1:0] position_i,
    output logic                    present_o,  // the list has an entry at that position
    output logic [     RowBits-1:0] row_o       // a clock later
);

  localparam int IndexBits = index_bits(Lists * Senders);

  logic [PositionBits-1:0] lengths[Lists];
  logic [PositionBits-1:0] write_position;
  logic write_list, read_list;

  assign write_list = Lists > 1 && write_list_i;
  assign read_list = Lists > 1 && read_list_i;
  assign write_position = lengths[write_list];
  assign present_o = position_i != lengths[read_list];

  for (genvar list = 0; list < Lists; list++) begin : gen_list
    logic [PositionBits-1:0] length_q;
    logic whole_q;

    // The spike comes late in the clock, so it only picks bits to flip, and enables nothing.
    always_ff @(posedge clk_i) begin
      length_q <= length_q ^ (sender_i && spike_i && write_list == 1'(list) ? length_q ^ (length_q + 1'b1) : '0);
      if (close_i && write_list == 1'(list)) whole_q <= 1'b1;
      if (empty_i[list]) {length_q, whole_q} <= '0;
    end

    assign lengths[list] = length_q;
    assign whole_o[list] = whole_q;
  end

  // A silent sender's row is written too, and the next one replaces it.
  folded_ram #(.Depth(Lists * Senders), .SliceBits(RowBits)) u_rows (
      .clk_i,
      .read_address_i (IndexBits'({position_i, read_list} >> (2 - Lists))),
      .data_o         (row_o),
      .write_i        (sender_i),
      .write_address_i(IndexBits'({write_position, write_list} >> (2 - Lists))),
      .data_i         (row_i)
  );

endmodule
