// η·H of eq. 24 and 25: a shift, rounded to a weight's last place.
module learn_weight_step
  import samnet_pkg::*;
#(
    parameter  int FracBits = 16,
    localparam int StepBits = step_bits(FracBits)
) (
    input  logic [   TraceBits-1:0] trace_i,
    input  logic [             3:0] rate_i,      // η = 2^-(10 + rate_i)
    input  logic                    fast_i,      // or four times that
    input  logic [RoundingBits-1:0] rounding_i,  // added below the last place; half of it gives the nearest
    output logic [    StepBits-1:0] step_o
);

  localparam int WideBits = TraceBits + FracBits + RoundingBits;
  localparam int FineBits = StepBits + RoundingBits;

  logic [FineBits-1:0] fastest, fine;

  assign fastest = FineBits'(WideBits'(trace_i) << (FracBits + RoundingBits) >> (FastestRate + TraceFracBits));
  assign fine = (fast_i ? fastest : fastest >> 2) >> rate_i;
  assign step_o = StepBits'((fine + FineBits'(rounding_i)) >> RoundingBits);

endmodule
