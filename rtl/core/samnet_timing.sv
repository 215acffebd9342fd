// Counts a sample's time steps.
module samnet_timing
  import samnet_pkg::*;
#(
    parameter int Tc     = 20,
    parameter int Settle = Tc
) (
    input  logic    clk_i,
    input  logic    start_i,
    input  logic    step_ends_i,
    output timing_t timing_o
);

  localparam int Steps = Settle + Tc;
  localparam int StepBits = $clog2(Steps + 1);

  logic [StepBits-1:0] step_q;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      step_q   <= '0;
      timing_o <= {1'b1, Settle == 0, Steps == 1, 1'b0};
    end else if (step_ends_i) begin
      step_q           <= step_q + 1'b1;
      timing_o.first   <= 1'b0;
      timing_o.decoded <= timing_o.decoded || step_q == StepBits'(Settle - 1);
      timing_o.last    <= step_q == StepBits'(Steps - 2);
      timing_o.over    <= timing_o.last;
    end
  end

endmodule
