// Eq. 25: W - error·step, saturating.
module learn_weight
  import samnet_pkg::*;
#(
    parameter int WeightBits = 18,
    parameter int StepBits   = 10   // fewer than WeightBits
) (
    input  error_t                       error_i,
    input  logic        [  StepBits-1:0] step_i,
    input  logic signed [WeightBits-1:0] weight_i,
    output logic signed [WeightBits-1:0] weight_o,
    output logic                         saturated_o
);

  localparam int Bits = WeightBits + 1;

  logic [Bits-1:0] change;  // a ones' complement when negative, so that one adder serves both signs

  assign change = error_i.too_many ? ~Bits'(step_i) : error_i.too_few ? Bits'(step_i) : '0;

  sam_saturate #(.InBits(Bits), .OutBits(WeightBits)) u_saturate (
      .value_i(Bits'(weight_i) + change + Bits'(error_i.too_many)),
      .value_o(weight_o),
      .saturated_o
  );

endmodule
