// A SAM neuron with a refractory period. neuron.py is the same neuron in the model.
module sam_cell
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
    input logic signed [    DriveBits-1:0] drive_i,
    input logic signed [PotentialBits-1:0] potential_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input logic        [    StateBits-1:0] state_i,      // steps of rest that are left
    /* verilator lint_on UNUSEDSIGNAL */

    // From the next clock until the next charge.
    input  logic signed [   WeightBits-1:0] threshold_i,
    input  logic        [  SettingBits-1:0] reset_i,
    output logic                            spike_o,
    output logic signed [  PotentialBits:0] margin_o,
    output logic signed [PotentialBits-1:0] potential_o,
    output logic        [    StateBits-1:0] state_o,
    output logic                            saturated_o
);

  localparam int Period = 1;  // time steps after a spike in which the neuron cannot fire
  localparam int RestBits = $clog2(Period + 1);

  logic [RestBits-1:0] rest_d, rest_q;
  logic resting, would_fire;

  always_ff @(posedge clk_i) begin
    if (charge_i) rest_q <= state_i[RestBits-1:0];
  end

  // A resting neuron still charges and leaks, but it neither fires nor loses its potential.
  sam_neuron #(
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .DriveBits    (DriveBits)
  ) u_neuron (
      .reset_i(resting ? '0 : reset_i),
      .spike_o(would_fire),
      .*
  );

  assign resting = rest_q != '0;
  assign spike_o = would_fire && !resting;
  assign rest_d  = resting ? rest_q - 1'b1 : spike_o ? RestBits'(Period) : '0;
  assign state_o = StateBits'(rest_d);

endmodule
