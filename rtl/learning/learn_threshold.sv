// Eq. 26 and 27. As u = U - θ, a threshold moves against the weights.
module learn_threshold
  import samnet_pkg::*;
#(
    parameter int FracBits   = 16,
    parameter int WeightBits = 18
) (
    input  error_t                       error_i,
    input  logic        [           4:0] rate_i,       // ι = 2^-rate_i
    input  logic signed [WeightBits-1:0] threshold_i,
    output logic signed [WeightBits-1:0] threshold_o,
    output logic                         saturated_o
);

  learn_weight #(.WeightBits(WeightBits), .StepBits(FracBits + 1)) u_update (
      .error_i ({error_i.too_many, error_i.too_few}),
      .step_i  ({1'b1, FracBits'(0)} >> rate_i),
      .weight_i(threshold_i),
      .weight_o(threshold_o),
      .saturated_o
  );

endmodule
