// Behind the output layer: each neuron's teacher, error and tally of spikes.
module folded_outputs
  import samnet_pkg::*;
#(
    parameter  int Neurons   = 5,
    parameter  int Tc        = 20,
    parameter  bit Frames    = 0,
    parameter  int TallyBits = $clog2(Tc + 1),
    localparam int CountBits = $clog2(Tc + 1)
) (
    input logic clk_i,

    input logic timed_errors_i,
    input logic first_step_i,
    input logic decoded_i,
    input logic last_step_i,

    input logic                 rewind_i,
    input logic                 load_i,
    input logic [CountBits-1:0] count_i,

    // The neurons of a step, in order.
    input  logic   valid_i,
    input  logic   spike_i,
    output error_t error_o,

    input  logic                 tally_next_i,
    output logic [TallyBits-1:0] tally_o
);

  logic [CountBits-1:0] stored_count, count, phase, next_phase;
  logic [TallyBits-1:0] tally, next_tally;
  logic [2*CountBits+TallyBits+2:0] stepped, shown;
  logic signed [1:0] surplus, next_surplus;
  logic teacher, next_teacher;

  assign count = load_i ? count_i : stored_count;

  // The teacher's spike is found a step early, which keeps the path to the error short.
  folded_ring #(.Depth(Neurons), .Bits(2 * CountBits + TallyBits + 3)) u_state (
      .clk_i,
      .rewind_i,
      .advance_i(load_i || valid_i || tally_next_i),
      .data_i   (Frames && tally_next_i ? shown : stepped),
      .data_o   ({stored_count, phase, teacher, surplus, tally_o})
  );

  nfr_encoder #(.Tc(Tc)) u_teacher (
      .count_i(count),
      .phase_i(load_i ? CountBits'(0) : phase),
      .phase_o(next_phase),
      .spike_o(next_teacher)
  );

  learn_output_error u_error (
      .timed_errors_i,
      .decoded_i,
      .last_step_i,
      .spike_i,
      .teacher_i(teacher),
      .surplus_i(first_step_i ? 2'sd0 : surplus),
      .surplus_o(next_surplus),
      .error_o
  );

  assign tally = first_step_i ? '0 : tally_o;
  assign next_tally = tally + TallyBits'(spike_i && decoded_i && !(Frames && tally == '1));
  assign stepped = {count, next_phase, next_teacher, next_surplus, next_tally};

  // A sequence may go on after an answer, with new tallies and all else as it was.
  assign shown = {stored_count, phase, teacher, surplus, TallyBits'(0)};

endmodule
