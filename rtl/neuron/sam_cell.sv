// What the engines run for each neuron: the SAM neuron, and room for state of its own, which it does not use.
// Replace this module for a neuron that keeps more than its potential. Its timing is sam_neuron's.
module sam_cell
  import samnet_pkg::*;
#(
    parameter int FracBits      = 16,
    parameter int WeightBits    = 18,
    parameter int PotentialBits = 24,
    parameter int DriveBits     = 24
) (
    input logic clk_i,

    input logic                            charge_i,
    input logic signed [    DriveBits-1:0] drive_i,
    input logic signed [PotentialBits-1:0] potential_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input logic        [    StateBits-1:0] state_i,      // the last step's state_o; zero in a sample's first
    /* verilator lint_on UNUSEDSIGNAL */

    input  logic signed [   WeightBits-1:0] threshold_i,
    input  logic        [  SettingBits-1:0] reset_i,
    output logic                            spike_o,
    output logic signed [  PotentialBits:0] margin_o,
    output logic signed [PotentialBits-1:0] potential_o,
    output logic        [    StateBits-1:0] state_o,      // bits that stay zero cost nothing
    output logic                            saturated_o
);

  sam_neuron #(
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .DriveBits    (DriveBits)
  ) u_neuron (
      .*
  );

  assign state_o = '0;

endmodule
