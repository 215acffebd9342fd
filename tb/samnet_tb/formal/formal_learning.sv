// The learning arithmetic never wraps: each result is the exact one, or the end of the range nearest to it.
module formal_learning
  import samnet_pkg::*;
  import formal_pkg::*;
#(
    parameter int FracBits   = 16,
    parameter int WeightBits = 18
) (
    input logic                         clk_i,
    input error_t                       error_i,
    input logic        [ TraceBits-1:0] trace_i,
    input logic        [           3:0] rate_i,
    input logic                         fast_i,
    input logic      [RoundingBits-1:0] rounding_i,
    input logic        [           4:0] threshold_rate_i,
    input logic signed [WeightBits-1:0] value_i
);

  localparam int StepBits = step_bits(FracBits);

  logic [StepBits-1:0] step;
  logic signed [WeightBits-1:0] weight, threshold;
  logic signed [WeightBits-FracBits+FeedbackFracBits:0] term;
  logic weight_saturated, threshold_saturated;

  learn_weight_step #(.FracBits(FracBits)) u_step (.trace_i, .rate_i, .fast_i, .rounding_i, .step_o(step));

  learn_weight #(.WeightBits(WeightBits), .StepBits(StepBits)) u_weight (
      .error_i,
      .step_i     (step),
      .weight_i   (value_i),
      .weight_o   (weight),
      .saturated_o(weight_saturated)
  );

  learn_threshold #(.FracBits(FracBits), .WeightBits(WeightBits)) u_threshold (
      .error_i,
      .rate_i     (threshold_rate_i),
      .threshold_i(value_i),
      .threshold_o(threshold),
      .saturated_o(threshold_saturated)
  );

  learn_feedback_term #(.FracBits(FracBits), .WeightBits(WeightBits)) u_term (
      .error_i,
      .weight_i(value_i),
      .term_o  (term)
  );

  function automatic wide_t times_error(wide_t value);
    return error_i.too_many ? value : error_i.too_few ? -value : 0;
  endfunction

  // Nothing here needs a clock, but the provers need a register.
  logic powered_q = 1'b0;

  always_ff @(posedge clk_i) powered_q <= 1'b1;

  // η·H is scaled·2^-shift of a weight's last place. The rounding is added in sixteenths of that place.
  wide_t scaled, sixteenths, exact_step, exact_weight, exact_threshold;
  logic [4:0] shift;

  assign shift = 5'(TraceFracBits + (fast_i ? 8 : 10) + rate_i);
  assign scaled = wide_t'(trace_i) << FracBits;
  assign sixteenths = scaled << 4 >> shift;
  assign exact_step = (sixteenths + wide_t'(rounding_i)) >> 4;
  assign exact_weight = wide_t'(value_i) - times_error(exact_step);
  assign exact_threshold = wide_t'(value_i) + times_error(wide_t'(1) << FracBits >> threshold_rate_i);

  always_comb begin
    assume (error_i != '1);
    assume (trace_i < 11 << TraceFracBits);  // formal_neuron proves it

    if (powered_q) begin
      step_never_wraps : assert (wide_t'(step) == exact_step);
      half_rounds_to_the_nearest : assert (rounding_i != 8 || wide_t'(step) == ((scaled << 1 >> shift) + 1) >> 1);
      weight_never_wraps : assert (wide_t'(weight) == held(exact_weight, WeightBits));
      threshold_never_wraps : assert (wide_t'(threshold) == held(exact_threshold, WeightBits));
      weight_saturation_is_reported : assert (weight_saturated == (wide_t'(weight) != exact_weight));
      threshold_saturation_is_reported :
      assert (threshold_saturated == (wide_t'(threshold) != exact_threshold));
      term_never_wraps :
      assert (wide_t'(term) == times_error(wide_t'(value_i) >>> (FracBits - FeedbackFracBits)));

      rounds_a_sixteenth_up : cover (fast_i && sixteenths == 1 && step == 1);
      weight_saturates_high : cover (weight_saturated && weight > 0);
      weight_saturates_low : cover (weight_saturated && weight < 0);
      threshold_saturates_high : cover (threshold_saturated && threshold > 0);
      threshold_saturates_low : cover (threshold_saturated && threshold < 0);
    end
  end

endmodule
