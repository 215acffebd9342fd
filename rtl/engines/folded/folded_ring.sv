// State for neurons that always come up in the same order, so that no address is needed.
// Each advance replaces the current entry and moves to the next, or from the last to the first.
module folded_ring
  import samnet_pkg::*;
#(
    parameter int Depth = 10,
    parameter int Bits  = 10
) (
    input  logic            clk_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  logic            rewind_i,   // after a round that was cut short; a shift register needs none
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic            advance_i,
    input  logic [Bits-1:0] data_i,
    output logic [Bits-1:0] data_o
);

  if (Depth == 1 || Depth * Bits <= 200) begin : gen_shifted
    logic [Depth*Bits-1:0] entries_q;

    always_ff @(posedge clk_i) if (advance_i) entries_q <= (Depth * Bits)'({data_i, entries_q} >> Bits);

    assign data_o = entries_q[Bits-1:0];
  end else begin : gen_addressed
    localparam int IndexBits = index_bits(Depth);

    logic [IndexBits-1:0] index_d, index_q;

    assign index_d = rewind_i || (advance_i && index_q == IndexBits'(Depth - 1)) ? '0
                   : index_q + IndexBits'(advance_i);

    always_ff @(posedge clk_i) index_q <= index_d;

    folded_ram #(.Depth(Depth), .SliceBits(Bits)) u_ram (
        .clk_i,
        .read_address_i (index_d),
        .data_o,
        .write_i        (advance_i),
        .write_address_i(index_q),
        .data_i
    );
  end

endmodule
