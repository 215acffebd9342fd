// The level of eq. 22: the paper's 0.5, or pseudo-random bits from Marsaglia's 16-bit xorshift.
module learn_dither
  import samnet_pkg::*;
(
    input  logic                 fixed_level_i,
    input  logic [LevelBits-1:0] mask_i,
    input  logic [         15:0] state_i,
    output logic [LevelBits-1:0] level_o,       // for state_i
    output logic [         15:0] state_o        // the next state
);

  logic [15:0] once, twice;

  assign once = state_i ^ (state_i << 7);
  assign twice = once ^ (once >> 9);
  assign state_o = twice ^ (twice << 8);
  assign level_o = fixed_level_i ? LevelBits'(1 << (FeedbackFracBits - 1)) : LevelBits'(state_i) & mask_i;

endmodule
