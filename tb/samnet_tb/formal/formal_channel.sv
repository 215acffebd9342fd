// AXI's rule for one channel: once valid, it stays valid and keeps its payload until it is taken.
// The rule is asserted of the core and assumed of the host.
module formal_channel #(
    parameter int Bits     = 1,
    parameter bit FromCore = 1
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    input  logic            valid_i,
    input  logic            ready_i,
    input  logic [Bits-1:0] payload_i,
    output logic            taken_o
);

  logic stalled_q = 1'b0, was_reset_q = 1'b0;
  logic [Bits-1:0] payload_q = '0;
  logic holds, idles;

  always_ff @(posedge clk_i) begin
    stalled_q   <= rst_ni && valid_i && !ready_i;
    was_reset_q <= !rst_ni;
    payload_q   <= payload_i;
  end

  assign taken_o = rst_ni && valid_i && ready_i;
  assign holds = !(rst_ni && stalled_q) || (valid_i && payload_i == payload_q);
  assign idles = !(was_reset_q && valid_i);

  if (FromCore) begin : of_core
    always_comb begin
      holds_while_stalled : assert (holds);
      idle_after_reset : assert (idles);
      taken_after_a_stall : cover (taken_o && stalled_q);
    end
  end else begin : of_host
    always_comb assume (holds && idles);
  end

endmodule
