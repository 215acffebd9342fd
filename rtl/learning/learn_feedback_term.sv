// One term of eq. 23: the receiver's error times the weight, without the weight's low bits.
module learn_feedback_term
  import samnet_pkg::*;
#(
    parameter int FracBits   = 16,
    parameter int WeightBits = 18,
    parameter int TermBits   = WeightBits - FracBits + FeedbackFracBits + 1  // or more
) (
    input  error_t                       error_i,
    input  logic signed [WeightBits-1:0] weight_i,
    output logic signed [  TermBits-1:0] term_o
);

  logic [TermBits-1:0] coarse, flipped;

  assign coarse = TermBits'(weight_i >>> (FracBits - FeedbackFracBits));
  assign flipped = error_i.too_many ? coarse : error_i.too_few ? ~coarse : '0;
  assign term_o = flipped + TermBits'(error_i.too_few);

endmodule
