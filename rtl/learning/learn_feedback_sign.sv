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

  logic signed [Bits:0] level, above, below;

  // Written as sums, of which only the sign is used, these are bare carry chains.
  assign level = (Bits + 1)'(level_i);
  assign above = (Bits + 1)'(feedback_i) + ~level;  // d - level - 1
  assign below = (Bits + 1)'(feedback_i) + level;

  assign error_o.too_many = !above[Bits];
  assign error_o.too_few = below[Bits];

endmodule
