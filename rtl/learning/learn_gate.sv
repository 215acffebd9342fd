// Which errors a hidden neuron accepts in this step: g′(u) of eq. 21, and the X of eq. 22.
module learn_gate
  import samnet_pkg::*;
#(
    parameter int FracBits      = 16,
    parameter int PotentialBits = 24
) (
    input  logic                          binary_teacher_i,
    input  logic        [SettingBits-1:0] window_i,
    input  logic signed [PotentialBits:0] margin_i,  // u
    input  logic                          spike_i,
    output error_t                        accepts_o
);

  localparam int Dropped = FracBits - SettingFracBits;
  localparam int CoarseBits = PotentialBits + 1 - Dropped;

  logic in_window;
  logic [CoarseBits-1:0] distance;

  // With the ones' complement, one comparison gives -window ≤ u < window.
  assign distance = CoarseBits'(margin_i >>> Dropped) ^ {CoarseBits{margin_i[PotentialBits]}};
  assign in_window = distance < CoarseBits'(window_i);

  // The paper's teacher is 0 or 1, so only a spike can be one too many.
  assign accepts_o.too_many = in_window && (spike_i || !binary_teacher_i);
  assign accepts_o.too_few = in_window && (!spike_i || !binary_teacher_i);

endmodule
