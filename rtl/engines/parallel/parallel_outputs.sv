// Behind the output layer: each neuron's error and tally of spikes.
module parallel_outputs
  import samnet_pkg::*;
#(
    parameter int Neurons   = 5,
    parameter bit Frames    = 0,
    parameter int TallyBits = 5
) (
    input logic clk_i,

    input logic timed_errors_i,
    input logic first_step_i,
    input logic decoded_i,
    input logic last_step_i,

    input  logic                 fire_i,
    input  logic [  Neurons-1:0] spikes_i,
    input  logic [  Neurons-1:0] teachers_i,
    output logic                 erred_o,     // with fire_i
    output logic [2*Neurons-1:0] errors_o,    // from the next clock
    input  logic                 forget_i,    // the errors

    input  logic                 tally_next_i,
    output logic [TallyBits-1:0] tally_o
);

  logic [Neurons*TallyBits-1:0] tallies_d, tallies_q;
  logic [2*Neurons-1:0] errors_d, surpluses_d, surpluses_q;

  for (genvar neuron = 0; neuron < Neurons; neuron++) begin : gen_neuron
    learn_output_error u_error (
        .timed_errors_i,
        .decoded_i,
        .last_step_i,
        .spike_i  (spikes_i[neuron]),
        .teacher_i(teachers_i[neuron]),
        .surplus_i(first_step_i ? 2'd0 : surpluses_q[2*neuron+:2]),
        .surplus_o(surpluses_d[2*neuron+:2]),
        .error_o  (errors_d[2*neuron+:2])
    );

    logic [TallyBits-1:0] tally;

    assign tally = first_step_i ? '0 : tallies_q[neuron*TallyBits+:TallyBits];
    assign tallies_d[neuron*TallyBits+:TallyBits] =
        tally + TallyBits'(spikes_i[neuron] && decoded_i && !(Frames && tally == '1));
  end

  assign erred_o = errors_d != '0;
  assign tally_o = tallies_q[TallyBits-1:0];

  always_ff @(posedge clk_i) begin
    if (fire_i) {errors_o, surpluses_q, tallies_q} <= {errors_d, surpluses_d, tallies_d};
    else if (tally_next_i) tallies_q <= tallies_q >> TallyBits;
    if (forget_i) errors_o <= '0;
  end

endmodule
