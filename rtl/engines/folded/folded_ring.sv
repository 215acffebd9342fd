// State for neurons that always come up in the same order, so that no address is needed.
module folded_ring
  import samnet_pkg::*;
#(
    parameter int Depth = 10,
    parameter int Bits  = 10
) (
    input  logic            clk_i,
    input  logic            rewind_i,   // to the first entry
    input  logic            advance_i,  // to the next entry, or from the last to the first
    input  logic            write_i,
    input  logic [Bits-1:0] data_i,
    output logic [Bits-1:0] data_o      // the current entry; in a ring of one, two clocks after a write
);

  localparam int IndexBits = index_bits(Depth);

  logic [IndexBits-1:0] index_d, index_q;

  assign index_d = rewind_i || (advance_i && index_q == IndexBits'(Depth - 1)) ? '0
                 : index_q + IndexBits'(advance_i);

  always_ff @(posedge clk_i) index_q <= index_d;

  folded_ram #(.Depth(Depth), .SliceBits(Bits)) u_ram (
      .clk_i,
      .read_address_i (index_d),
      .data_o,
      .write_i,
      .write_address_i(index_q),
      .data_i
  );

endmodule
