// One neuron circuit that plays every neuron of every layer in turn, with their potentials and thresholds.
// Port names start with their pipeline stage.
module folded_layer
  import samnet_pkg::*;
#(
    parameter  int Neurons       = 45,
    parameter  int FracBits      = 16,
    parameter  int WeightBits    = 18,
    parameter  int PotentialBits = 24,
    parameter  int DriveBits     = 24,
    parameter      File          = "",  // of thresholds
    localparam int NeuronBits    = index_bits(Neurons)
) (
    input logic clk_i,

    input logic                   binary_teacher_i,
    input logic [SettingBits-1:0] reset_i,
    input logic [SettingBits-1:0] window_i,
    input logic                   first_step_i,

    input logic [NeuronBits-1:0] gather_neuron_i,

    input logic                         charge_valid_i,
    input logic signed [ DriveBits-1:0] charge_drive_i,
    input error_t                       charge_error_i,        // of the last step
    input logic        [           4:0] charge_rate_i,
    input logic                         charge_replace_i,      // the threshold with the host's value
    input logic signed [WeightBits-1:0] charge_replacement_i,

    input  logic                         fire_valid_i,
    input  logic        [NeuronBits-1:0] fire_neuron_i,
    output logic signed [WeightBits-1:0] fire_threshold_o,            // holds until the next charge
    output logic                         fire_threshold_saturated_o,
    output logic                         fire_potential_saturated_o,

    output logic   emit_spike_o,
    output error_t emit_accepts_o
);

  logic signed [WeightBits-1:0] stored_threshold, threshold;
  logic signed [PotentialBits-1:0] stored_potential, potential;
  logic signed [PotentialBits:0] margin, margin_q;
  logic spike, threshold_saturated;

  folded_ram #(.Depth(Neurons), .SliceBits(PotentialBits + WeightBits), .File(File)) u_state (
      .clk_i,
      .read_address_i (gather_neuron_i),
      .data_o         ({stored_potential, stored_threshold}),
      .write_i        (fire_valid_i),
      .write_address_i(fire_neuron_i),
      .data_i         ({potential, fire_threshold_o})
  );

  learn_threshold #(.FracBits(FracBits), .WeightBits(WeightBits)) u_threshold (
      .error_i    (charge_error_i),
      .rate_i     (charge_rate_i),
      .threshold_i(stored_threshold),
      .threshold_o(threshold),
      .saturated_o(threshold_saturated)
  );

  sam_neuron #(
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .DriveBits    (DriveBits)
  ) u_neuron (
      .clk_i,
      .charge_i   (charge_valid_i),
      .drive_i    (charge_drive_i),
      .potential_i(first_step_i ? PotentialBits'(0) : stored_potential),
      .threshold_i(fire_threshold_o),
      .reset_i,
      .spike_o    (spike),
      .margin_o   (margin),
      .potential_o(potential),
      .saturated_o(fire_potential_saturated_o)
  );

  always_ff @(posedge clk_i) begin
    if (charge_valid_i) begin
      fire_threshold_o           <= charge_replace_i ? charge_replacement_i : threshold;
      fire_threshold_saturated_o <= threshold_saturated;
    end
    emit_spike_o <= spike;
    margin_q     <= margin;
  end

  learn_gate #(.FracBits(FracBits), .PotentialBits(PotentialBits)) u_gate (
      .binary_teacher_i,
      .window_i,
      .margin_i (margin_q),
      .spike_i(emit_spike_o),
      .accepts_o(emit_accepts_o)
  );

endmodule
