// Which errors a hidden neuron accepts in this step: g′(u) of eq. 21, and the X of eq. 22.
module learn_gate
  import samnet_pkg::*;
#(
    parameter int FracBits      = 16,
    parameter int PotentialBits = 24
) (
    input  logic                          paper_rule_i,
    input  logic        [SettingBits-1:0] window_i,
    input  logic signed [PotentialBits:0] margin_i,      // u; the neuron fired if it is not negative
    output error_t                        accepts_o
);

  localparam int Dropped = FracBits - SettingFracBits;
  localparam int CoarseBits = PotentialBits + 1 - Dropped;

  logic spike, in_window;
  logic [CoarseBits-1:0] distance;

  // With the ones' complement, one comparison gives -window ≤ u < window.
  assign spike = !margin_i[PotentialBits];
  assign distance = CoarseBits'(margin_i >>> Dropped) ^ {CoarseBits{!spike}};
  assign in_window = distance < CoarseBits'(window_i);

  // The paper's teacher is 0 or 1, so only a spike can be one too many.
  assign accepts_o.too_many = in_window && (spike || !paper_rule_i);
  assign accepts_o.too_few = in_window && (!spike || !paper_rule_i);

endmodule
