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
  localparam int StepBits = index_bits(Steps);

  logic [StepBits-1:0] step_q;
  logic first_q, decoded_q, last_q;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      step_q    <= '0;
      first_q   <= 1'b1;
      decoded_q <= Settle == 0;
      last_q    <= Steps == 1;
    end else if (step_ends_i) begin
      step_q    <= step_q + 1'b1;
      first_q   <= 1'b0;
      decoded_q <= decoded_q || step_q == StepBits'(Settle - 1);
      last_q    <= step_q == StepBits'(Steps - 2);
    end
  end

  assign timing_o.step = 16'(step_q);
  assign timing_o.first = first_q;
  assign timing_o.decoded = decoded_q;
  assign timing_o.last = last_q;

endmodule
