// The network with every synapse built.
//
// One token walks through the phases. Each layer sums, charges and fires in three clocks. If an output erred,
// each hidden layer takes two more to find its errors, and one clock updates every weight.
module parallel_engine
  import samnet_pkg::*;
#(
    parameter  sizes_t Sizes         = '1,
    parameter  int     Layers        = 2,
    parameter  int     Tc            = 20,
    parameter  bit     Frames        = 0,
    parameter  int     TallyBits     = $clog2(Tc + 1),
    parameter  int     FracBits      = 16,
    parameter  int     WeightBits    = 18,
    parameter  int     PotentialBits = 24,
    localparam int     CountBits     = $clog2(Tc + 1),
    localparam int     Parameters    = parameters_below(Sizes, Layers + 1),
    localparam int     IndexBits     = index_bits(Parameters),

    parameter logic [Parameters*WeightBits-1:0] Initial = 0
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  settings_t                    settings_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  all_layer_settings_t          layers_i,           // there may be fewer layers
    input  command_t                     command_i,          // shift registers need no rewinding
    /* verilator lint_on UNUSEDSIGNAL */
    input  timing_t                      timing_i,
    output report_t                      report_o,
    input  logic        [ CountBits-1:0] count_i,
    output logic        [ TallyBits-1:0] tally_o,
    input  logic        [ IndexBits-1:0] parameter_index_i,
    input  logic signed [WeightBits-1:0] parameter_i,
    output logic signed [WeightBits-1:0] parameter_o,
    output trace_t                       trace_o          [trace_channels(Sizes, Layers, 0)]
);

  localparam int Inputs = size_of(Sizes, 0);
  localparam int Outputs = size_of(Sizes, Layers);

  logic [3*Layers-1:0] forward_q;  // sum, charge and fire, for each layer
  logic [2*Layers-2:0] backward_q;  // gather and compare, for each hidden layer from the top; then update
  logic step_begins, output_fires, erred, learns, updates, step_ends;
  logic step_ended_q, sample_ended_q, has_frame_q;

  assign output_fires = forward_q[3*Layers-1];
  assign updates = backward_q[2*Layers-2];
  assign learns = output_fires && command_i.train && erred;
  assign step_ends = (output_fires && !learns) || updates;
  assign step_begins = Frames ? command_i.frame_loaded : command_i.start || (step_ends && !timing_i.last);

  always_ff @(posedge clk_i) begin
    forward_q      <= {forward_q[3*Layers-2:0], step_begins};
    backward_q     <= {backward_q[2*Layers-3:0], learns};
    step_ended_q   <= step_ends;
    sample_ended_q <= step_ends && timing_i.last;
    has_frame_q    <= command_i.frame_loaded || (has_frame_q && !step_ends);
    if (!rst_ni) {forward_q, backward_q, step_ended_q, sample_ended_q, has_frame_q} <= '0;
  end

  // The core counts a step one clock after it has ended, while the first layer is summing the next.
  logic first_step;

  assign first_step = timing_i.first && !step_ended_q;

  logic [Inputs-1:0] next_input_spikes, input_spikes;
  logic [Outputs-1:0] teachers;
  logic inputs_advance;

  assign inputs_advance = Frames ? command_i.frame_loaded : command_i.start || forward_q[0];

  parallel_encoders #(.Neurons(Inputs), .Tc(Tc)) u_inputs (
      .clk_i,
      .load_i   (command_i.count_is_input),
      .restart_i(!command_i.in_sequence),
      .count_i,
      .advance_i(inputs_advance),
      .spikes_o (next_input_spikes)
  );

  parallel_encoders #(.Neurons(Outputs), .Tc(Tc)) u_teachers (
      .clk_i,
      .load_i   (command_i.count_is_teacher),
      .restart_i(1'b1),
      .count_i,
      .advance_i(output_fires),
      .spikes_o (teachers)
  );

  // A host access takes the index, locates it, selects its sender, then sums and reads, or clears and sets.
  // In a reset the host's data may be gone, so nothing is cleared then; but what was cleared is always set.
  logic [4:0] host_q;  // fills with ones
  logic [IndexBits-1:0] host_index_q;
  logic [WeightBits-1:0] host_value_q;
  logic host_selects, host_sums, host_clears, host_sets_q;

  assign host_selects = host_q[1] && !host_q[2];
  assign host_sums = host_q[2] && !host_q[3];
  assign host_clears = host_selects && command_i.parameter_write && rst_ni;

  always_ff @(posedge clk_i) begin
    host_q       <= command_i.parameter_request && rst_ni ? {host_q[3:0], 1'b1} : '0;
    host_sets_q  <= host_clears;
    host_value_q <= host_clears ? parameter_i : '0;
    if (command_i.parameter_request) host_index_q <= parameter_index_i;
  end

  localparam int AllNeurons = Inputs + neurons_below(Sizes, Layers + 1);

  for (genvar neuron = 0; neuron < Inputs; neuron++) begin : gen_input_event
    assign trace_o[neuron] =
        trace_event(forward_q[0], TraceNeuron, timing_i.step + 16'(step_ended_q), neuron, 32'(input_spikes[neuron]));
  end

  logic [Layers-1:0] weights_saturated, potentials_saturated;

  for (genvar n = 0; n < Layers; n++) begin : gen_layer
    localparam int Senders = size_of(Sizes, n);
    localparam int Neurons = size_of(Sizes, n + 1);
    localparam int FirstIndex = parameters_below(Sizes, n + 1);
    localparam int Count = Neurons * (Senders + 1);

    logic [Senders-1:0] sender_spikes;
    logic [Neurons-1:0] spikes;
    /* verilator lint_off UNUSEDSIGNAL */
    logic [Neurons*(PotentialBits+1)-1:0] margins;  // the output layer has no window
    /* verilator lint_on UNUSEDSIGNAL */
    logic [2*Neurons-1:0] errors;
    logic [Count*WeightBits-1:0] values;
    logic [Count-1:0] written;
    logic signed [PotentialBits-1:0] potentials[Neurons];
    logic potential_saturated;
    logic [Neurons-1:0] host_row;
    logic [Senders:0] host_column;
    logic [WeightBits-1:0] shown, shown_so_far;

    if (n == 0) begin : gen_from_inputs
      always_ff @(posedge clk_i) begin
        if (inputs_advance) input_spikes <= next_input_spikes;
        else if (host_selects) input_spikes <= host_column[Senders-1:0];
      end

      assign sender_spikes = input_spikes;
      assign shown_so_far  = shown;
    end else begin : gen_from_hidden
      always_ff @(posedge clk_i) begin
        if (forward_q[3*n-1]) sender_spikes <= gen_layer[n-1].spikes;
        else if (host_selects) sender_spikes <= host_column[Senders-1:0];
      end

      assign shown_so_far = shown | gen_layer[n-1].shown_so_far;
    end

    parallel_locator #(
        .Rows      (Neurons),
        .Columns   (Senders + 1),
        .IndexBits (IndexBits),
        .FirstIndex(FirstIndex)
    ) u_locator (
        .clk_i,
        .index_i (host_index_q),
        .row_o   (host_row),
        .column_o(host_column)
    );

    parallel_layer #(
        .Senders      (Senders),
        .Neurons      (Neurons),
        .FracBits     (FracBits),
        .WeightBits   (WeightBits),
        .PotentialBits(PotentialBits),
        .Initial      (Initial[FirstIndex*WeightBits+:Count*WeightBits])
    ) u_layer (
        .clk_i,
        .reset_i              (settings_i.reset),
        .rounding_i           (settings_i.rounding),
        .settings_i           (layers_i[n]),
        .first_step_i         (first_step),
        .sum_i                (forward_q[3*n]),
        .spikes_i             (sender_spikes),
        .charge_i             (forward_q[3*n+1]),
        .spikes_o             (spikes),
        .potentials_o         (potentials),
        .margins_o            (margins),
        .potential_saturated_o(potential_saturated),
        .fire_i               (forward_q[3*n+2]),
        .update_i             (updates),
        .errors_i             (errors),
        .weight_saturated_o   (weights_saturated[n]),
        .parameters_o         (values),
        .written_o            (written),
        .host_row_i           (host_row),
        .host_column_i        (host_column),
        .host_sum_i           (host_sums),
        .host_value_o         (shown),
        .host_clear_i         (host_clears),
        .host_set_i           (host_sets_q),
        .host_value_i         (host_value_q)
    );

    assign potentials_saturated[n] = forward_q[3*n+2] && potential_saturated;

    for (genvar neuron = 0; neuron < Neurons; neuron++) begin : gen_neuron_event
      localparam int Index = Inputs + neurons_below(Sizes, n + 1) + neuron;

      assign trace_o[Index] = trace_event(
          forward_q[3*n+2], TraceNeuron, timing_i.step, Index, {31'(potentials[neuron]), spikes[neuron]});
    end

    for (genvar position = 0; position < Count; position++) begin : gen_write_event
      assign trace_o[AllNeurons+FirstIndex+position] = trace_event(
          written[position], TraceWrite, timing_i.step, FirstIndex + position,
          32'($signed(values[position*WeightBits+:WeightBits])));
    end

    if (n < Layers - 1) begin : gen_hidden
      parallel_hidden_errors #(
          .Neurons      (Neurons),
          .Receivers    (size_of(Sizes, n + 2)),
          .FracBits     (FracBits),
          .WeightBits   (WeightBits),
          .PotentialBits(PotentialBits)
      ) u_errors (
          .clk_i,
          .binary_teacher_i     (settings_i.binary_teacher),
          .window_i             (settings_i.window),
          .level_i              (settings_i.level),
          .gather_i             (backward_q[2*(Layers-2-n)]),
          .spikes_i             (spikes),
          .margins_i            (margins),
          .receiver_errors_i    (gen_layer[n+1].errors),
          .receiver_parameters_i(gen_layer[n+1].values),
          .compare_i            (backward_q[2*(Layers-2-n)+1]),
          .forget_i             (host_selects),
          .errors_o             (errors)
      );
    end else begin : gen_output
      parallel_outputs #(.Neurons(Neurons), .Frames(Frames), .TallyBits(TallyBits)) u_outputs (
          .clk_i,
          .timed_errors_i(settings_i.timed_errors),
          .first_step_i(timing_i.first),
          .decoded_i   (timing_i.decoded),
          .last_step_i (timing_i.last),
          .fire_i      (output_fires),
          .spikes_i    (spikes),
          .teachers_i  (teachers),
          .erred_o     (erred),
          .errors_o    (errors),
          .forget_i    (host_selects),
          .tally_next_i(command_i.tally_next),
          .tally_o
      );
    end
  end

  always_ff @(posedge clk_i) if (host_q[3]) parameter_o <= gen_layer[Layers-1].shown_so_far;

  assign report_o.wants_frame = !has_frame_q;
  assign report_o.step_ends = step_ended_q;
  assign report_o.sample_ends = sample_ended_q;
  assign report_o.dither_next = forward_q[0] && command_i.train;
  assign report_o.weight_saturated = step_ended_q && weights_saturated != '0;
  assign report_o.potential_saturated = potentials_saturated != '0;
  assign report_o.parameter_done = host_q[4] && command_i.parameter_request;

endmodule
