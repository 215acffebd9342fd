// One synapse a clock: applies the last step's update, then gives the weight's share of the forward sum
// (eq. 1) or adds it to its sender's feedback (eq. 23). Port names start with their pipeline stage.
module folded_lane
  import samnet_pkg::*;
#(
    parameter  int FracBits     = 16,
    parameter  int WeightBits   = 18,
    parameter  int FeedbackBits = 16,
    localparam int StepBits     = step_bits(FracBits)
) (
    input logic clk_i,

    input  logic                         update_valid_i,
    input  error_t                       update_error_i,
    input  logic signed [WeightBits-1:0] update_weight_i,
    input  logic        [  StepBits-1:0] update_step_i,
    input  logic                         update_spike_i,
    input  logic                         update_replace_i,      // with the host's value
    input  logic signed [WeightBits-1:0] update_replacement_i,

    input  logic                         sum_backward_i,
    input  logic                         sum_first_i,
    input  error_t                       sum_error_i,
    output logic signed [WeightBits-1:0] sum_weight_o,      // holds until the next update
    output logic signed [WeightBits-1:0] sum_drive_o,
    output logic                         sum_saturated_o,

    input  logic [LevelBits-1:0] gather_level_i,
    output error_t               gather_sign_o
);

  logic signed [WeightBits-1:0] updated;
  logic signed [FeedbackBits-1:0] term, feedback_q;
  logic saturated, spike_q;

  learn_weight #(.WeightBits(WeightBits), .StepBits(StepBits)) u_update (
      .error_i    (update_error_i),
      .step_i     (update_step_i),
      .weight_i   (update_weight_i),
      .weight_o   (updated),
      .saturated_o(saturated)
  );

  always_ff @(posedge clk_i) begin
    if (update_valid_i) begin
      sum_weight_o    <= update_replace_i ? update_replacement_i : updated;
      sum_saturated_o <= saturated;
      spike_q         <= update_spike_i;
    end
    if (sum_backward_i) feedback_q <= (sum_first_i ? FeedbackBits'(0) : feedback_q) + term;
  end

  assign sum_drive_o = spike_q ? sum_weight_o : '0;

  learn_feedback_term #(.FracBits(FracBits), .WeightBits(WeightBits), .TermBits(FeedbackBits)) u_term (
      .error_i (sum_error_i),
      .weight_i(sum_weight_o),
      .term_o  (term)
  );

  learn_feedback_sign #(.Bits(FeedbackBits)) u_sign (
      .feedback_i(feedback_q),
      .level_i   (gather_level_i),
      .error_o   (gather_sign_o)
  );

endmodule
