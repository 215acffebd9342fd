// The rule of samnet_native's register port. The proofs of the buses assert it, and `hold` assumes it.
module formal_access
  import samnet_pkg::*;
#(
    parameter bit Asserted = 1
) (
    input logic                   clk_i,
    input logic                   rst_ni,
    input logic                   open_i,
    input logic                   access_i,
    input logic                   write_i,
    input logic [AddressBits-1:0] address_i,
    input logic [           31:0] write_data_i,
    input logic [            3:0] write_strobes_i,
    input logic                   done_i
);

  logic waited_q = 1'b0, was_reset_q = 1'b0, write_q = 1'b0;
  logic [AddressBits-1:0] address_q = '0;
  logic [35:0] data_q = '0;
  logic holds, data_holds, idles, is_open;

  always_ff @(posedge clk_i) begin
    {waited_q, was_reset_q} <= {rst_ni && access_i && !done_i, !rst_ni};
    {write_q, address_q, data_q} <= {write_i, address_i, write_strobes_i, write_data_i};
  end

  // An AXI host may drop its data in the clock of a reset.
  assign holds = !waited_q || (access_i && write_i == write_q && address_i == address_q);
  assign data_holds = !(waited_q && write_q && rst_ni) || {write_strobes_i, write_data_i} == data_q;
  assign idles = !(was_reset_q && access_i);
  assign is_open = !access_i || open_i;

  if (Asserted) begin : of_bus
    always_comb begin
      access_holds_until_done : assert (holds && data_holds);
      no_access_after_reset : assert (idles);
      access_holds_samples_back : assert (is_open);
    end
  end else begin : of_host
    always_comb assume (holds && data_holds && idles && is_open);
  end

endmodule
