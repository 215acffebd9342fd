// Eq. 22: the sign of a hidden neuron's feedback, where its size passes the level.
module learn_feedback_sign
  import samnet_pkg::*;
#(
    parameter int Bits = 16  // more than LevelBits
) (
    input  logic signed [     Bits-1:0] feedback_i,
    input  logic        [LevelBits-1:0] level_i,
    output error_t                      error_o
);

  logic negative, passes;

  // |d| > level. For negative d, |d| = ~d + 1, and the extra low bit turns > into ≥.
  assign negative = feedback_i[Bits-1];
  assign passes = {feedback_i ^ {Bits{negative}}, negative} > {Bits'(level_i), 1'b0};

  assign error_o.too_many = passes && !negative;
  assign error_o.too_few = passes && negative;

endmodule
