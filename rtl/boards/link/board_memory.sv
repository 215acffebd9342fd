// 128 KB with one port, in the form that Yosys maps to the iCE40UP5K's four SPRAMs.
module board_memory (
    input  logic        clk_i,
    input  logic [15:0] address_i,
    input  logic [ 1:0] write_i,    // a bit for each byte
    input  logic [15:0] data_i,
    output logic [15:0] data_o      // a clock after its address
);

  (* ram_style = "huge" *) logic [15:0] words[65536];

  always_ff @(posedge clk_i) begin
    if (write_i[0]) words[address_i][7:0] <= data_i[7:0];
    if (write_i[1]) words[address_i][15:8] <= data_i[15:8];
    if (write_i == '0) data_o <= words[address_i];
  end

endmodule
