// η·H of eq. 24 and 25: a shift, rounded to the nearest weight.
module learn_weight_step
  import samnet_pkg::*;
#(
    parameter  int FracBits = 16,
    localparam int StepBits = step_bits(FracBits)
) (
    input  logic [TraceBits-1:0] trace_i,
    input  logic [          3:0] rate_i,   // η = 2^-(FastestRate + rate_i)
    output logic [ StepBits-1:0] step_o
);

  localparam int WideBits = TraceBits + FracBits;

  logic [StepBits:0] halves;

  assign halves = (StepBits + 1)'(
      (WideBits'(trace_i) << FracBits >> (FastestRate + TraceFracBits - 1)) >> rate_i);
  assign step_o = halves[StepBits:1] + StepBits'(halves[0]);

endmodule
