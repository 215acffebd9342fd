// One neuron circuit that plays its neurons in turn, with what each keeps between steps.
// Port names start with their stage of the forward pipeline. Nothing is stored before the last stage, so a
// neuron that is dropped on its way leaves no mark.
module folded_neurons
  import samnet_pkg::*;
#(
    parameter  int Slots         = 45,
    parameter  int FracBits      = 16,
    parameter  int WeightBits    = 18,
    parameter  int PotentialBits = 24,
    parameter  int DriveBits     = 24,
    localparam int SlotBits      = index_bits(Slots)
) (
    input logic clk_i,

    input logic                   binary_teacher_i,
    input logic [SettingBits-1:0] reset_i,
    input logic [SettingBits-1:0] window_i,

    input logic [SlotBits-1:0] deal_slot_i,
    input logic                fetch_first_step_i,

    input logic                        charge_i,
    input logic signed [DriveBits-1:0] charge_drive_i,
    input logic        [ SlotBits-1:0] charge_slot_i,

    input logic                         fire_first_step_i,
    input logic signed [WeightBits-1:0] fire_threshold_i,

    input  logic                            emit_i,
    input  logic        [     SlotBits-1:0] emit_slot_i,
    output logic                            emit_spike_o,
    output logic signed [PotentialBits-1:0] emit_potential_o,
    output logic                            emit_saturated_o,

    // For learning, while no neuron runs.
    input  logic                   learning_i,
    input  logic   [ SlotBits-1:0] sender_i,
    output logic   [TraceBits-1:0] sender_trace_o,    // a clock later
    output error_t                 sender_accepts_o
);

  logic signed [PotentialBits-1:0] fetch_potential, charge_potential, fire_potential;
  logic [StateBits-1:0] fetch_state, charge_state, fire_state, emit_state;
  logic signed [PotentialBits:0] fire_margin, emit_margin;
  logic [TraceBits-1:0] emit_old_trace, emit_trace;
  logic fire_spike, fire_saturated;
  error_t emit_accepts;

  folded_ram #(.Depth(Slots), .SliceBits(StateBits + PotentialBits)) u_potentials (
      .clk_i,
      .read_address_i (deal_slot_i),
      .data_o         ({fetch_state, fetch_potential}),
      .write_i        (emit_i),
      .write_address_i(emit_slot_i),
      .data_i         ({emit_state, emit_potential_o})
  );

  sam_cell #(
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .DriveBits    (DriveBits)
  ) u_cell (
      .clk_i,
      .charge_i,
      .drive_i    (charge_drive_i),
      .potential_i(charge_potential),
      .state_i    (charge_state),
      .threshold_i(fire_threshold_i),
      .reset_i,
      .spike_o    (fire_spike),
      .margin_o   (fire_margin),
      .potential_o(fire_potential),
      .state_o    (fire_state),
      .saturated_o(fire_saturated)
  );

  always_ff @(posedge clk_i) begin
    charge_potential <= fetch_first_step_i ? '0 : fetch_potential;
    charge_state     <= fetch_first_step_i ? '0 : fetch_state;
    emit_old_trace   <= fire_first_step_i ? '0 : sender_trace_o;
    emit_spike_o     <= fire_spike;
    emit_margin      <= fire_margin;
    emit_potential_o <= fire_potential;
    emit_state       <= fire_state;
    emit_saturated_o <= fire_saturated;
  end

  learn_gate #(.FracBits(FracBits), .PotentialBits(PotentialBits)) u_gate (
      .binary_teacher_i,
      .window_i,
      .margin_i (emit_margin),
      .spike_i  (emit_spike_o),
      .accepts_o(emit_accepts)
  );

  sam_trace u_trace (
      .trace_i(emit_old_trace),
      .spike_i(emit_spike_o),
      .trace_o(emit_trace)
  );

  folded_ram #(.Depth(Slots), .SliceBits(TraceBits + 2)) u_traces (
      .clk_i,
      .read_address_i (learning_i ? sender_i : charge_slot_i),
      .data_o         ({sender_accepts_o, sender_trace_o}),
      .write_i        (emit_i),
      .write_address_i(emit_slot_i),
      .data_i         ({emit_accepts, emit_trace})
  );

endmodule
