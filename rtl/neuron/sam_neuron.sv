// The SAM neuron, eq. 1 to 5. It charges in one clock and fires in the next.
module sam_neuron
  import samnet_pkg::*;
#(
    parameter int FracBits      = 16,
    parameter int WeightBits    = 18,
    parameter int PotentialBits = 24,
    parameter int DriveBits     = 24
) (
    input logic clk_i,

    // Taken in a clock with charge_i set.
    input logic                            charge_i,
    input logic signed [    DriveBits-1:0] drive_i,     // Σ W·X
    input logic signed [PotentialBits-1:0] potential_i, // V(t-1)

    // From the next clock until the next charge.
    input  logic signed [   WeightBits-1:0] threshold_i,
    input  logic        [  SettingBits-1:0] reset_i,      // p
    output logic                            spike_o,      // X
    output logic signed [  PotentialBits:0] margin_o,     // u
    output logic signed [PotentialBits-1:0] potential_o,  // V(t)
    output logic                            saturated_o
);

  localparam int SumBits = larger(DriveBits, PotentialBits) + 1;

  logic signed [PotentialBits-1:0] leaked;
  logic signed [SumBits-1:0] sum_q;
  logic signed [PotentialBits-1:0] charged;  // U

  sam_leak #(.Bits(PotentialBits)) u_leak (
      .value_i(potential_i),
      .value_o(leaked)
  );

  always_ff @(posedge clk_i) if (charge_i) sum_q <= SumBits'(drive_i) + SumBits'(leaked);  // eq. 1

  // After the register, because the first clock has three adders and the second only one.
  sam_saturate #(.InBits(SumBits), .OutBits(PotentialBits)) u_saturate (
      .value_i(sum_q),
      .value_o(charged),
      .saturated_o
  );

  assign margin_o = (PotentialBits + 1)'(charged) - (PotentialBits + 1)'(threshold_i);  // eq. 3
  assign spike_o = !margin_o[PotentialBits];  // eq. 2, 4

  // Eq. 5. It cannot wrap: U ≥ θ here, and a potential is two bits wider than a threshold.
  assign potential_o =
      spike_o ? charged - (PotentialBits'(reset_i) << (FracBits - SettingFracBits)) : charged;

endmodule
