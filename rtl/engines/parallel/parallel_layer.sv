// A layer with a register and an adder for every synapse. Each phase input is a one-clock pulse.
//
// The host borrows the datapath, as multiplexers of its own would add a third to each synapse. It reads a
// weight as the drive that a single spike gives. It writes by clearing a value, then ORing into its update.
module parallel_layer
  import samnet_pkg::*;
#(
    parameter  int Senders       = 10,
    parameter  int Neurons       = 40,
    parameter  int FracBits      = 16,
    parameter  int WeightBits    = 18,
    parameter  int PotentialBits = 24,
    localparam int Row           = Senders + 1,

    parameter logic [Neurons*Row*WeightBits-1:0] Initial = 0
) (
    input logic clk_i,

    input logic [ SettingBits-1:0] reset_i,
    input logic [RoundingBits-1:0] rounding_i,
    input layer_settings_t         settings_i,
    input logic                    first_step_i,

    input  logic               sum_i,
    input  logic [Senders-1:0] spikes_i,
    input  logic               charge_i,

    // From the clock after charge_i until the update.
    output logic [                  Neurons-1:0] spikes_o,
    output logic [Neurons*(PotentialBits+1)-1:0] margins_o,
    output logic signed [     PotentialBits-1:0] potentials_o[Neurons],
    output logic                                 potential_saturated_o,
    input  logic                                 fire_i,

    input  logic                 update_i,
    input  logic [2*Neurons-1:0] errors_i,
    output logic                 weight_saturated_o,  // in the next clock

    output logic [Neurons*Row*WeightBits-1:0] parameters_o,
    output logic [           Neurons*Row-1:0] written_o,     // at the last edge, for the trace port

    input  logic [   Neurons-1:0] host_row_i,
    input  logic [       Row-1:0] host_column_i,
    input  logic                  host_sum_i,     // with the column in spikes_i
    output logic [WeightBits-1:0] host_value_o,   // in the next clock; zero if no row is chosen
    input  logic                  host_clear_i,
    input  logic                  host_set_i,     // in the next clock, with no errors
    input  logic [WeightBits-1:0] host_value_i    // zero without host_set_i
);

  localparam int StepBits = step_bits(FracBits);
  localparam int DriveBits = WeightBits + $clog2(Senders);

  logic [Senders*StepBits-1:0] steps;
  logic [Neurons-1:0] potentials_saturated, rows_saturated;
  logic learning;

  assign learning = update_i && settings_i.learn;
  assign potential_saturated_o = potentials_saturated != '0;

  always_ff @(posedge clk_i) weight_saturated_o <= learning && rows_saturated != '0;

  logic [Neurons-1:0] host_row_q;
  logic [Row-1:0] host_column_q;
  logic learned_q, host_wrote_q;

  always_ff @(posedge clk_i) begin
    {learned_q, host_wrote_q}   <= {learning, host_set_i || host_clear_i};
    {host_row_q, host_column_q} <= {host_row_i, host_column_i};
  end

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
        .fast_i (settings_i.fast),
        .rounding_i,
        .step_o (step_d)
    );

    always_ff @(posedge clk_i) begin
      if (sum_i) trace_q <= trace_d;
      if (fire_i) step_q <= step_d;
    end

    assign steps[sender*StepBits+:StepBits] = step_q;
  end

  for (genvar neuron = 0; neuron < Neurons; neuron++) begin : gen_neuron
    logic [Senders*WeightBits-1:0] drives;
    logic [Row-1:0] saturated;
    logic signed [DriveBits-1:0] drive;
    logic signed [PotentialBits-1:0] potential_d, potential_q;
    logic [StateBits-1:0] state_d, state_q;
    logic [WeightBits-1:0] shown, shown_so_far;

    // The neuron's weights, then its threshold.
    for (genvar column = 0; column < Row; column++) begin : gen_column
      localparam int Position = neuron * Row + column;

      logic signed [WeightBits-1:0] value_d, value_q;
      logic chosen;

      assign chosen = host_row_i[neuron] && host_column_i[column];

      initial value_q = Initial[Position*WeightBits+:WeightBits];

      always @(posedge clk_i) begin
        if (learning || (host_set_i && chosen)) value_q <= value_d | host_value_i;
        if (host_clear_i && chosen) value_q <= '0;
      end

      assign parameters_o[Position*WeightBits+:WeightBits] = value_q;
      assign written_o[Position] = learned_q || (host_wrote_q && host_row_q[neuron] && host_column_q[column]);

`ifndef SYNTHESIS
      logic signed [WeightBits-1:0] before_q;

      initial before_q = Initial[Position*WeightBits+:WeightBits];

      always @(posedge clk_i) begin
        before_q <= value_q;
        if (value_q != before_q) write_is_reported: assert (written_o[Position]);
      end
`endif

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

    parallel_drive #(.Senders(Senders), .WeightBits(WeightBits)) u_drive (
        .clk_i,
        .sum_i  (sum_i || host_sum_i),
        .terms_i(drives),
        .drive_o(drive)
    );

    sam_cell #(
        .FracBits     (FracBits),
        .WeightBits   (WeightBits),
        .PotentialBits(PotentialBits),
        .DriveBits    (DriveBits)
    ) u_cell (
        .clk_i,
        .charge_i,
        .drive_i    (drive),
        .potential_i(potential_q),
        .state_i    (state_q),
        .threshold_i(gen_column[Senders].value_q),
        .reset_i,
        .spike_o    (spikes_o[neuron]),
        .margin_o   (margins_o[neuron*(PotentialBits+1)+:PotentialBits+1]),
        .potential_o(potential_d),
        .state_o    (state_d),
        .saturated_o(potentials_saturated[neuron])
    );

    always_ff @(posedge clk_i) begin
      if (fire_i) {state_q, potential_q} <= {state_d, potential_d};
      if (sum_i && first_step_i) {state_q, potential_q} <= '0;
    end

    assign potentials_o[neuron] = potential_d;
    assign rows_saturated[neuron] = saturated != '0;
    assign shown = !host_row_i[neuron] ? '0
                 : host_column_i[Senders] ? gen_column[Senders].value_q : drive[WeightBits-1:0];

    if (neuron == 0) begin : gen_first
      assign shown_so_far = shown;
    end else begin : gen_later
      assign shown_so_far = shown | gen_neuron[neuron-1].shown_so_far;
    end
  end

  assign host_value_o = gen_neuron[Neurons-1].shown_so_far;

endmodule
