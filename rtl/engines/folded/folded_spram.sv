// Single-port RAM, as the iCE40UP5K has. No bitstream can fill it, and a clock that writes reads nothing.
module folded_spram
  import samnet_pkg::*;
#(
    parameter  int Depth     = 256,
    parameter  int Bits      = 16,
    localparam int IndexBits = index_bits(Depth)
) (
    input  logic                 clk_i,
    input  logic [IndexBits-1:0] address_i,
    output logic [     Bits-1:0] data_o,     // a clock after its address
    input  logic                 write_i,
    input  logic [     Bits-1:0] data_i
);

  (* ram_style = "huge" *) logic [Bits-1:0] words[Depth];

`ifdef SAMNET_NOISE
  initial for (int word = 0; word < Depth; word++) words[word] = Bits'($urandom);
`endif

  always @(posedge clk_i) begin
    if (write_i) words[address_i] <= data_i;
    else data_o <= words[address_i];
`ifdef SAMNET_NOISE
    if (write_i) data_o <= Bits'($urandom);
`endif
  end

endmodule
