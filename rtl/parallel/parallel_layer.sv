// A layer with a register and an adder for every synapse. Each phase input is a one-clock pulse.
module parallel_layer
  import samnet_pkg::*;
#(
    parameter  int Senders       = 10,
    parameter  int Neurons       = 40,
    parameter  int FracBits      = 16,
    parameter  int WeightBits    = 18,
    parameter  int PotentialBits = 24,
    parameter  int IndexBits     = 10,
    parameter  int FirstIndex    = 0,   // of this layer's weights and thresholds in the host's window
    localparam int Row           = Senders + 1,

    parameter logic [Neurons*Row*WeightBits-1:0] Initial = 0
) (
    input logic clk_i,

    input logic [SettingBits-1:0] reset_i,
    input layer_settings_t        settings_i,
    input logic                   first_step_i,

    input  logic               sum_i,
    input  logic [Senders-1:0] spikes_i,
    input  logic               charge_i,

    // From the clock after charge_i until the update.
    output logic [                  Neurons-1:0] spikes_o,
    output logic [Neurons*(PotentialBits+1)-1:0] margins_o,
    output logic                                 potential_saturated_o,
    input  logic                                 fire_i,

    input  logic                 update_i,
    input  logic [2*Neurons-1:0] errors_i,
    output logic                 weight_saturated_o,  // in the next clock

    input  logic                                   host_write_i,
    input  logic        [           IndexBits-1:0] host_index_i,
    input  logic signed [          WeightBits-1:0] host_value_i,
    output logic        [Neurons*Row*WeightBits-1:0] parameters_o
);

  localparam int StepBits = step_bits(FracBits);
  localparam int DriveBits = WeightBits + $clog2(Senders);

  logic [Senders*StepBits-1:0] steps;
  logic [Neurons-1:0] potentials_saturated, rows_saturated;
  logic learning;

  assign learning = update_i && settings_i.learn;
  assign potential_saturated_o = potentials_saturated != '0;

  always_ff @(posedge clk_i) weight_saturated_o <= learning && rows_saturated != '0;

  for (genvar sender = 0; sender < Senders; sender++) begin : gen_sender
    logic [TraceBits-1:0] trace_d, trace_q;
    logic [StepBits-1:0] step_d, step_q;

    sam_trace u_trace (
        .trace_i(first_step_i ? TraceBits'(0) : trace_q),
        .spike_i(spikes_i[sender]),
        .trace_o(trace_d)
    );

    learn_weight_step #(.FracBits(FracBits)) u_step (
        .trace_i(trace_q),
        .rate_i (settings_i.rate),
        .step_o (step_d)
    );

    always_ff @(posedge clk_i) begin
      if (sum_i) trace_q <= trace_d;
      if (charge_i) step_q <= step_d;
    end

    assign steps[sender*StepBits+:StepBits] = step_q;
  end

  for (genvar neuron = 0; neuron < Neurons; neuron++) begin : gen_neuron
    logic [Senders*WeightBits-1:0] drives;
    logic [Row-1:0] saturated;
    logic signed [DriveBits-1:0] drive_d, drive_q;
    logic signed [PotentialBits-1:0] potential_d, potential_q;

    // The neuron's weights, then its threshold.
    for (genvar column = 0; column < Row; column++) begin : gen_column
      localparam int Position = neuron * Row + column;

      logic signed [WeightBits-1:0] value_d, value_q;

      initial value_q = Initial[Position*WeightBits+:WeightBits];

      always @(posedge clk_i) begin
        if (learning) value_q <= value_d;
        else if (host_write_i && host_index_i == IndexBits'(FirstIndex + Position)) value_q <= host_value_i;
      end

      assign parameters_o[Position*WeightBits+:WeightBits] = value_q;

      if (column < Senders) begin : gen_weight
        learn_weight #(.WeightBits(WeightBits), .StepBits(StepBits)) u_update (
            .error_i    (errors_i[2*neuron+:2]),
            .step_i     (steps[column*StepBits+:StepBits]),
            .weight_i   (value_q),
            .weight_o   (value_d),
            .saturated_o(saturated[column])
        );

        assign drives[column*WeightBits+:WeightBits] = spikes_i[column] ? value_q : '0;
      end else begin : gen_threshold
        learn_threshold #(.FracBits(FracBits), .WeightBits(WeightBits)) u_update (
            .error_i    (errors_i[2*neuron+:2]),
            .rate_i     (settings_i.threshold_rate),
            .threshold_i(value_q),
            .threshold_o(value_d),
            .saturated_o(saturated[column])
        );
      end
    end

    sam_sum #(.Count(Senders), .Bits(WeightBits)) u_sum (
        .terms_i(drives),
        .sum_o  (drive_d)
    );

    sam_neuron #(
        .FracBits     (FracBits),
        .WeightBits   (WeightBits),
        .PotentialBits(PotentialBits),
        .DriveBits    (DriveBits)
    ) u_neuron (
        .clk_i,
        .charge_i,
        .drive_i    (drive_q),
        .potential_i(potential_q),
        .threshold_i(gen_column[Senders].value_q),
        .reset_i,
        .spike_o    (spikes_o[neuron]),
        .margin_o   (margins_o[neuron*(PotentialBits+1)+:PotentialBits+1]),
        .potential_o(potential_d),
        .saturated_o(potentials_saturated[neuron])
    );

    always_ff @(posedge clk_i) begin
      if (sum_i) drive_q <= drive_d;
      if (fire_i) potential_q <= potential_d;
      if (sum_i && first_step_i) potential_q <= '0;
    end

    assign rows_saturated[neuron] = saturated != '0;
  end

endmodule
