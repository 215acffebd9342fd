// Block RAM with one read and one write port. It powers up as zeros, or as a file says.
//
// The engine never uses a word that is read in the clock of its write, so synthesis needs no bypass.
module folded_ram
  import samnet_pkg::*;
#(
    parameter  int Depth     = 256,
    parameter  int SliceBits = 16,
    parameter  int Slices    = 1,    // each has its own write enable, and all take the same data
    parameter      File      = "",
    localparam int IndexBits = index_bits(Depth)
) (
    input  logic                        clk_i,
    input  logic [       IndexBits-1:0] read_address_i,
    output logic [Slices*SliceBits-1:0] data_o,          // a clock after its address
    input  logic [          Slices-1:0] write_i,
    input  logic [       IndexBits-1:0] write_address_i,
    input  logic [       SliceBits-1:0] data_i
);

  (* no_rw_check *) logic [Slices*SliceBits-1:0] words[Depth];

  if (File == "") begin : gen_zeros
    initial for (int word = 0; word < Depth; word++) words[word] = '0;
  end else begin : gen_file
    initial $readmemh(File, words);
  end

  always @(posedge clk_i) begin
    data_o <= words[read_address_i];
    if (write_i != '0) begin
      for (int slice = 0; slice < Slices; slice++) begin
        if (write_i[slice]) words[write_address_i][slice*SliceBits+:SliceBits] <= data_i;
      end
    end
  end

endmodule
