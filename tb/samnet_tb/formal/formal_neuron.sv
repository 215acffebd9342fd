// The forward arithmetic never wraps: each result is the exact one, or the end of the range nearest to it.
module formal_neuron
  import samnet_pkg::*;
  import formal_pkg::*;
#(
    parameter  int FracBits      = 16,
    parameter  int WeightBits    = 18,
    parameter  int PotentialBits = 24,
    parameter  int Lanes         = 10,
    localparam int DriveBits     = PotentialBits + 2
) (
    input logic                               clk_i,
    input logic                               charge_i,
    input logic signed [       DriveBits-1:0] drive_i,
    input logic signed [   PotentialBits-1:0] potential_i,
    input logic signed [      WeightBits-1:0] threshold_i,
    input logic        [     SettingBits-1:0] reset_i,
    input logic        [Lanes*WeightBits-1:0] weights_i,
    input logic                               sender_spike_i
);

  logic signed [PotentialBits-1:0] leaked, potential;
  logic signed [PotentialBits:0] margin;
  logic spike, saturated;

  sam_leak #(.Bits(PotentialBits)) u_leak (.value_i(potential_i), .value_o(leaked));

  sam_neuron #(
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .DriveBits    (DriveBits)
  ) u_neuron (
      .clk_i,
      .charge_i,
      .drive_i,
      .potential_i,
      .threshold_i,
      .reset_i,
      .spike_o    (spike),
      .margin_o   (margin),
      .potential_o(potential),
      .saturated_o(saturated)
  );

  logic charged_q = 1'b0;
  wide_t exact, exact_q, held_q, toll;

  assign exact = wide_t'(drive_i) + wide_t'(leaked);
  assign toll = spike ? wide_t'(reset_i) << (FracBits - SettingFracBits) : 0;

  always_ff @(posedge clk_i) begin
    if (charge_i) {charged_q, exact_q, held_q} <= {1'b1, exact, held(exact, PotentialBits)};
  end

  always_comb begin
    leak_is_exact : assert (wide_t'(leaked) == leak(wide_t'(potential_i)));
    if (charged_q) begin
      margin_never_wraps : assert (wide_t'(margin) == held_q - wide_t'(threshold_i));
      potential_never_wraps : assert (wide_t'(potential) == held_q - toll);
      fires_at_threshold : assert (spike == (held_q >= wide_t'(threshold_i)));
      saturation_is_reported : assert (saturated == (held_q != exact_q));
      saturates_high : cover (saturated && spike);
      saturates_low : cover (saturated && !spike);
    end
  end

  // The tree, in the order of its own additions: a solver cannot reorder a long sum in reasonable time.
  localparam int Leaves = 2 ** $clog2(Lanes);

  logic signed [WeightBits+$clog2(Lanes)-1:0] sum;
  wide_t nodes[1:2*Leaves-1];

  sam_sum #(.Count(Lanes), .Bits(WeightBits)) u_sum (.terms_i(weights_i), .sum_o(sum));

  for (genvar node = 1; node < 2 * Leaves; node++) begin : gen_node
    if (node < Leaves) assign nodes[node] = nodes[2*node] + nodes[2*node+1];
    else if (node < Leaves + Lanes)
      assign nodes[node] = wide_t'($signed(weights_i[(node-Leaves)*WeightBits+:WeightBits]));
    else assign nodes[node] = 0;
  end

  always_comb begin
    sum_never_wraps : assert (wide_t'(sum) == nodes[1]);
    lowest_sum : cover (wide_t'(sum) == -(wide_t'(Lanes) << (WeightBits - 1)));
  end

  // A trace has no saturation. It must stay in range whatever spikes come.
  logic [TraceBits-1:0] trace_q = '0, trace_d;

  sam_trace u_trace (.trace_i(trace_q), .spike_i(sender_spike_i), .trace_o(trace_d));

  always_ff @(posedge clk_i) trace_q <= trace_d;

  always_comb begin
    trace_never_wraps :
    assert (wide_t'(trace_d) == leak(wide_t'(trace_q)) + (wide_t'(sender_spike_i) << TraceFracBits));
    trace_stays_below_eleven : assert (trace_q < 11 << TraceFracBits);
    trace_reaches_ten : cover (trace_q >= 10 << TraceFracBits);
  end

endmodule
