// Block RAM with one read and one write port.
//
// The engine uses neither what it holds at power-up, unless it is Preloaded, nor a word that is read in the
// clock of its write. Benches define SAMNET_NOISE, which makes both of them random.
module folded_ram
  import samnet_pkg::*;
#(
    parameter  int Depth     = 256,
    parameter  int SliceBits = 16,
    parameter  int Slices    = 1,    // each has its own write enable, and all take the same data
    parameter  bit Preloaded = 0,    // from File, or with zeros if there is none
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

  localparam int Bits = Slices * SliceBits;

  (* no_rw_check *) logic [Bits-1:0] words[larger(Depth, 1)];  // so that samnet_native can name an empty layer

  if (File != "") begin : gen_file
    initial $readmemh(File, words);
  end else if (Preloaded) begin : gen_zeros
    initial for (int word = 0; word < Depth; word++) words[word] = '0;
`ifdef SAMNET_NOISE
  end else begin : gen_noise
    initial for (int word = 0; word < Depth; word++) words[word] = Bits'({(Bits / 32 + 1) {$urandom}});
`endif
  end

  always @(posedge clk_i) begin
    data_o <= words[read_address_i];
    if (write_i != '0) begin
      for (int slice = 0; slice < Slices; slice++) begin
        if (write_i[slice]) words[write_address_i][slice*SliceBits+:SliceBits] <= data_i;
      end
`ifdef SAMNET_NOISE
      if (read_address_i == write_address_i) data_o <= Bits'({(Bits / 32 + 1) {$urandom}});
`endif
    end
  end

endmodule
