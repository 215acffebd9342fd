// In every window, for ever, a neuron fires exactly its count, at the steps of eq. 29.
module formal_encoder #(
    parameter  int Tc        = 20,
    localparam int CountBits = $clog2(Tc + 1)
) (
    input logic                 clk_i,
    input logic [CountBits-1:0] count_i  // taken for the next window
);

  typedef logic [2*CountBits:0] product_t;

  logic [CountBits-1:0] count_q = '0, phase_q = '0, step_q = '0, fired_q = '0;
  logic [CountBits-1:0] phase_d;
  logic spike, window_ends;
  product_t due;  // the next spike comes at step ⌊due / count⌋

  nfr_encoder #(.Tc(Tc)) u_encoder (.count_i(count_q), .phase_i(phase_q), .phase_o(phase_d), .spike_o(spike));

  assign window_ends = step_q == Tc - 1;
  assign due = product_t'(fired_q) * product_t'(Tc);

  always_ff @(posedge clk_i) begin
    {phase_q, step_q, fired_q} <= {phase_d, step_q + 1'b1, fired_q + spike};
    if (window_ends) {count_q, step_q, fired_q} <= {count_i, (2 * CountBits)'(0)};
  end

  always_comb begin
    assume (count_i <= Tc);

    in_range : assert (count_q <= Tc && phase_q < Tc && step_q < Tc);
    phase_is_the_remainder : assert (due == product_t'(step_q) * count_q + phase_q);
    fires_when_due : assert (spike == (due < (product_t'(step_q) + 1'b1) * count_q));
    fires_its_count : assert (!window_ends || fired_q + spike == count_q);
    fires_once : cover (window_ends && count_q == 1);
    fires_always : cover (window_ends && count_q == Tc);
  end

endmodule
