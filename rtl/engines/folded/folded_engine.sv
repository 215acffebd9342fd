// The network folded onto Lanes accumulators and one or two neuron circuits. It is driven by events: it reads only
// the weights of senders that fired, and updates only those of neurons that erred.
//
// A neuron's slot, its address in every memory, is its block with its lane in the low bits. With two circuits, the
// lowest bit picks the circuit; hidden neurons then go in pairs, and outputs alone. The forward stages:
//   walk    the walker names a sender in the list of those that fired, or ends the block
//   deal    that sender's word of weights is read; or a neuron of the ended block is named
//   fetch   the lanes add the word; or the neuron's potential arrives
//   charge  eq. 1
//   fire    eq. 2 to 5
//   emit    the potential and the trace are stored; a hidden spike joins its list, an output's meets its teacher
// The next step follows close behind. If an output has erred, it is dropped, and begun again after learning.
module folded_engine
  import samnet_pkg::*;
#(
    parameter  sizes_t Sizes          = '1,
    parameter  int     Layers         = 2,
    parameter  int     Tc             = 20,
    parameter  int     Settle         = Tc,
    parameter  bit     Frames         = 0,
    parameter  int     TallyBits      = $clog2(Tc + 1),
    parameter  int     FracBits       = 16,
    parameter  int     WeightBits     = 18,
    parameter  int     PotentialBits  = 24,
    parameter  int     Lanes          = 10,
    parameter  int     Circuits       = 1,
    parameter  bit     SinglePort     = 0,
    parameter          WeightsFile    = "",
    parameter          ThresholdsFile = "",
    localparam int     CountBits      = $clog2(Tc + 1),
    localparam int     IndexBits      = index_bits(parameters_below(Sizes, Layers + 1)),
    localparam int     Channels       = trace_channels(Sizes, Layers, Lanes)
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  settings_t                    settings_i,
    input  all_layer_settings_t          layers_i,
    input  timing_t                      timing_i,
    input  command_t                     command_i,
    output report_t                      report_o,
    input  logic        [ CountBits-1:0] count_i,
    output logic        [ TallyBits-1:0] tally_o,
    input  logic        [ IndexBits-1:0] parameter_index_i,
    input  logic signed [WeightBits-1:0] parameter_i,
    output logic signed [WeightBits-1:0] parameter_o,
    output trace_t                       trace_o          [Channels]
);

  localparam int Inputs = size_of(Sizes, 0);
  localparam int Hidden = widest(Sizes, 1, Layers - 1);
  localparam int HiddenLists = Layers > 2 ? 2 : 1;
  localparam int Slots = slot_of(Sizes, Lanes, Layers + 1, 0);
  localparam int LayerBits = index_bits(Layers);
  localparam int SlotBits = index_bits(Slots);
  localparam int BlockBits = SlotBits - $clog2(Lanes);
  localparam int WordBits = index_bits(weight_words_below(Sizes, Lanes, Layers + 1));
  localparam int DriveBits = WeightBits + $clog2(larger(Inputs, Hidden));
  localparam logic [LayerBits-1:0] OutputLayer = LayerBits'(Layers - 1);

  typedef struct packed {
    logic                 valid;
    logic [Circuits-1:0]  circuits;    // that have a neuron
    logic [SlotBits-1:0]  slot;        // the lower of a pair
    logic [LayerBits-1:0] layer;
    logic                 last;        // of its layer
    logic                 first_step;
  } neuron_t;

  /* verilator lint_off UNUSEDSIGNAL */
  neuron_t deal, fetch, charge, fire, emit;  // later stages need fewer fields
  /* verilator lint_on UNUSEDSIGNAL */

  logic sample_runs_q;  // from its start to its end
  logic running_q, running;  // the forward pass
  logic outputs_done_q, erred_q, halts_q, learning, learned, step_ends;

  assign running = running_q && !halts_q;

  // ---- Walk

  logic [LayerBits-1:0] walk_layer;
  logic [BlockBits-1:0] walk_block, deal_block;
  logic [$clog2(larger(Inputs, Hidden)+1)-1:0] walk_position;
  logic [HiddenLists-1:0] hidden_whole, deal_frees_list;
  logic walk_odd_step, walk_from_inputs, walk_list, walk_adds, walk_block_ends, walk_layer_ends;
  logic input_present, input_whole, hidden_present;

  assign walk_from_inputs = walk_layer == '0;
  assign walk_list = HiddenLists > 1 && !walk_layer[0];

  folded_walker #(.Sizes(Sizes), .Layers(Layers), .Lanes(Lanes), .Circuits(Circuits)) u_walker (
      .clk_i,
      .start_i           (command_i.start),
      .running_i         (running),
      .layer_o           (walk_layer),
      .odd_step_o        (walk_odd_step),
      .block_o           (walk_block),
      .position_o        (walk_position),
      .present_i         (walk_from_inputs ? input_present : hidden_present),
      .whole_i           (walk_from_inputs ? input_whole : hidden_whole[walk_list]),
      .adds_o            (walk_adds),
      .block_ends_o      (walk_block_ends),
      .layer_ends_o      (walk_layer_ends),
      .deals_o           (deal.valid),
      .dealt_circuits_o  (deal.circuits),
      .dealt_slot_o      (deal.slot),
      .dealt_layer_o     (deal.layer),
      .dealt_last_o      (deal.last),
      .dealt_first_step_o(deal.first_step)
  );

  logic [larger(index_bits(Inputs), SlotBits)-1:0] sender;
  logic [TraceBits-1:0] input_trace, hidden_trace;
  logic [WordBits-1:0] input_row, hidden_row;
  trace_t input_event, write_event;

  folded_inputs #(
      .Neurons (Inputs),
      .Tc      (Tc),
      .Steps   (Settle + Tc),
      .Frames  (Frames),
      .RowBits (WordBits),
      .RowWords(blocks_of(Sizes, Lanes, 1))
  ) u_inputs (
      .clk_i,
      .rewind_i      (command_i.packet_ended || report_o.sample_ends || !rst_ni),
      .load_i        (command_i.count_is_input),
      .count_i,
      .keep_phase_i  (command_i.in_sequence),
      .frame_loaded_i(command_i.frame_loaded && rst_ni),
      .wants_frame_o (report_o.wants_frame),
      .running_i     (sample_runs_q),
      .odd_step_i    (timing_i.step[0]),
      .step_ends_i   (step_ends),
      .list_i        (walk_odd_step),
      .position_i    ($clog2(Inputs + 1)'(walk_position)),
      .present_o     (input_present),
      .whole_o       (input_whole),
      .row_o         (input_row),
      .learning_i    (learning),
      .sender_i      (index_bits(Inputs)'(sender)),
      .sender_trace_o(input_trace),
      .event_o       (input_event)
  );

  // ---- Deal and fetch

  logic deal_from_inputs, deal_adds, deal_block_ends, fetch_adds, fetch_block_ends;
  logic [WordBits-1:0] deal_word, learner_word, write_word;
  logic [SlotBits-1:0] learner_slot, write_slot;
  logic [Lanes*WeightBits-1:0] weights;
  logic [Circuits*WeightBits-1:0] stored_thresholds, thresholds;
  logic [Circuits*DriveBits-1:0] charge_drives;
  logic write_weight, write_threshold;

  always_ff @(posedge clk_i) begin
    {deal_from_inputs, deal_block} <= {walk_from_inputs, walk_block};
    {deal_adds, deal_block_ends} <= {walk_adds, walk_block_ends};
    deal_frees_list <= HiddenLists'(walk_layer_ends && !walk_from_inputs) << walk_list;
    thresholds <= stored_thresholds;  // a RAM gives them too late in the clock for eq. 3
    {fetch_adds, fetch_block_ends} <= {deal_adds, deal_block_ends};
    {fetch, charge, fire, emit} <= {deal, fetch, charge, fire};
    if (!running || !rst_ni) {fetch.valid, charge.valid, fire.valid, emit.valid} <= '0;
  end

  assign deal_word = (deal_from_inputs ? input_row : hidden_row) + WordBits'(deal_block);

  folded_parameters #(
      .Sizes         (Sizes),
      .Layers        (Layers),
      .WeightBits    (WeightBits),
      .Lanes         (Lanes),
      .Circuits      (Circuits),
      .SinglePort    (SinglePort),
      .WeightsFile   (WeightsFile),
      .ThresholdsFile(ThresholdsFile)
  ) u_parameters (
      .clk_i,
      .rst_ni,
      .read_word_i      (running_q ? deal_word : learner_word),
      .weights_o        (weights),
      .read_slot_i      (running_q ? fetch.slot : learner_slot),
      .thresholds_o     (stored_thresholds),
      .write_weight_i   (write_weight),
      .write_threshold_i(write_threshold),
      .write_word_i     (write_word),
      .write_slot_i     (write_slot),
      .value_i          (parameter_o),
      .reported_i       (write_event)
  );

  folded_lanes #(.Lanes(Lanes), .Circuits(Circuits), .WeightBits(WeightBits), .DriveBits(DriveBits)) u_lanes (
      .clk_i,
      .clear_i  (!running_q),
      .add_i    (fetch_adds),
      .weights_i(weights),
      .finish_i (fetch_block_ends),
      .shift_i  (charge.circuits),
      .drives_o (charge_drives)
  );

  // ---- Charge and fire

  localparam int PlaceBits = index_bits(Slots / Circuits);

  logic [Circuits-1:0] emit_spikes, emit_saturated;
  logic [Circuits*TraceBits-1:0] sender_traces;
  logic [Circuits*2-1:0] senders_accept;
  logic signed [PotentialBits-1:0] emit_potentials[Circuits];
  logic emits, senders_circuit_q;
  error_t hidden_accepts;

  assign emits = emit.valid && !halts_q;

  for (genvar circuit = 0; circuit < Circuits; circuit++) begin : gen_circuit
    folded_neurons #(
        .Slots        (Slots / Circuits),
        .FracBits     (FracBits),
        .WeightBits   (WeightBits),
        .PotentialBits(PotentialBits),
        .DriveBits    (DriveBits)
    ) u_neurons (
        .clk_i,
        .binary_teacher_i  (settings_i.binary_teacher),
        .reset_i           (settings_i.reset),
        .window_i          (settings_i.window),
        .deal_slot_i       (PlaceBits'(deal.slot >> (Circuits - 1))),
        .fetch_first_step_i(fetch.first_step),
        .charge_i          (charge.valid && charge.circuits[circuit]),
        .charge_drive_i    (charge_drives[circuit*DriveBits+:DriveBits]),
        .charge_slot_i     (PlaceBits'(charge.slot >> (Circuits - 1))),
        .fire_first_step_i (fire.first_step),
        .fire_threshold_i  (thresholds[circuit*WeightBits+:WeightBits]),
        .emit_i            (emits && emit.circuits[circuit]),
        .emit_slot_i       (PlaceBits'(emit.slot >> (Circuits - 1))),
        .emit_spike_o      (emit_spikes[circuit]),
        .emit_potential_o  (emit_potentials[circuit]),
        .emit_saturated_o  (emit_saturated[circuit]),
        .learning_i        (learning),
        .sender_i          (PlaceBits'(sender >> (Circuits - 1))),
        .sender_trace_o    (sender_traces[circuit*TraceBits+:TraceBits]),
        .sender_accepts_o  (senders_accept[circuit*2+:2])
    );
  end

  always_ff @(posedge clk_i) senders_circuit_q <= Circuits > 1 && sender[0];

  assign hidden_trace = senders_circuit_q ? sender_traces[Circuits*TraceBits-1-:TraceBits] : TraceBits'(sender_traces);
  assign hidden_accepts = senders_circuit_q ? senders_accept[Circuits*2-1-:2] : 2'(senders_accept);

  // ---- Emit

  // The row of weights that a hidden neuron sends along. After the last layer comes the first again.
  logic [WordBits-1:0] next_layers_row[Layers], row_words[Layers], emit_row_q;
  logic hidden_emits;
  int first_neuron[Layers], first_slot[Layers];

  for (genvar n = 0; n < Layers; n++) begin : gen_layer
    localparam int Above = smaller(n + 2, Layers);

    assign next_layers_row[n] = WordBits'(first_row_of(Sizes, Lanes, n + 3 > Layers ? 2 : n + 3));
    assign row_words[n] = WordBits'(blocks_of(Sizes, Lanes, Above));
    assign first_neuron[n] = Inputs + neurons_below(Sizes, n + 1);
    assign first_slot[n] = slot_of(Sizes, Lanes, n + 1, 0);
  end

  assign hidden_emits = emit.valid && emit.layer != OutputLayer;

  always_ff @(posedge clk_i) begin
    if (hidden_emits) emit_row_q <= emit_row_q + (row_words[emit.layer] << (Circuits - 1));
    if (hidden_emits && emit.last) emit_row_q <= next_layers_row[emit.layer];
    if (!running_q) emit_row_q <= WordBits'(first_row_of(Sizes, Lanes, 2));
  end

  folded_fired #(.Senders(Hidden), .AtOnce(Circuits), .Lists(HiddenLists), .RowBits(WordBits)) u_fired (
      .clk_i,
      .empty_i     (running_q ? deal_frees_list : '1),
      .whole_o     (hidden_whole),
      .write_list_i(emit.layer[0]),
      .senders_i   (hidden_emits),
      .spikes_i    (emit_spikes & emit.circuits),
      .rows_i      ((Circuits * WordBits)'({emit_row_q + row_words[emit.layer], emit_row_q})),
      .close_i     (hidden_emits && emit.last),
      .read_list_i (walk_list),
      .position_i  ($clog2(Hidden + 1)'(walk_position)),
      .present_o   (hidden_present),
      .row_o       (hidden_row)
  );

  logic output_emits, outputs_end, errs, potential_saturated_q;
  error_t emit_error;

  assign output_emits = emit.valid && emit.layer == OutputLayer;
  assign outputs_end = output_emits && emit.last;
  assign errs = output_emits && command_i.train && emit_error != '0;

  folded_outputs #(.Neurons(size_of(Sizes, Layers)), .Tc(Tc), .Frames(Frames), .TallyBits(TallyBits)) u_outputs (
      .clk_i,
      .timed_errors_i(settings_i.timed_errors),
      .first_step_i  (timing_i.first),
      .decoded_i     (timing_i.decoded),
      .last_step_i   (timing_i.last),
      .rewind_i      ((command_i.packet_ended && !command_i.in_sequence) || !rst_ni),
      .load_i        (command_i.count_is_teacher),
      .count_i,
      .valid_i       (output_emits),
      .spike_i       ((emit_spikes & emit.circuits) != '0),
      .error_o       (emit_error),
      .tally_next_i  (command_i.tally_next),
      .tally_o
  );

  folded_learner #(
      .Sizes     (Sizes),
      .Layers    (Layers),
      .FracBits  (FracBits),
      .WeightBits(WeightBits),
      .Lanes     (Lanes),
      .SinglePort(SinglePort)
  ) u_learner (
      .clk_i,
      .rst_ni,
      .level_i          (settings_i.level),
      .rounding_i       (settings_i.rounding),
      .layers_i,
      .step_i           (timing_i.step),
      .output_error_i   (output_emits && command_i.train ? emit_error : 2'b0),
      .output_slot_i    (emit.slot),
      .learn_i          (outputs_done_q && erred_q),
      .learning_o       (learning),
      .learned_o        (learned),
      .saturated_o      (report_o.weight_saturated),
      .sender_o         (sender),
      .input_trace_i    (input_trace),
      .hidden_trace_i   (hidden_trace),
      .hidden_accepts_i (hidden_accepts),
      .read_word_o      (learner_word),
      .weights_i        (weights),
      .read_slot_o      (learner_slot),
      .threshold_i      (thresholds[WeightBits-1:0]),
      .write_weight_o   (write_weight),
      .write_threshold_o(write_threshold),
      .write_word_o     (write_word),
      .write_slot_o     (write_slot),
      .value_o          (parameter_o),
      .request_i        (command_i.parameter_request),
      .host_writes_i    (command_i.parameter_write),
      .index_i          (parameter_index_i),
      .host_value_i     (parameter_i),
      .host_done_o      (report_o.parameter_done),
      .event_o          (write_event)
  );

  always_ff @(posedge clk_i) begin
    outputs_done_q <= outputs_end;
    erred_q <= errs || (erred_q && !outputs_done_q);
    halts_q <= outputs_end && (errs || erred_q || timing_i.last);
    step_ends <= (outputs_end && !errs && !erred_q) || learned;
    potential_saturated_q <= emits && (emit_saturated & emit.circuits) != '0;
    if (halts_q) running_q <= 1'b0;
    if (command_i.start || (learned && !timing_i.last)) running_q <= 1'b1;
    if (command_i.start) sample_runs_q <= 1'b1;
    if (report_o.sample_ends) sample_runs_q <= 1'b0;
    if (command_i.abandon) {running_q, sample_runs_q} <= '0;
    if (!rst_ni) begin
      {outputs_done_q, erred_q, halts_q, step_ends, potential_saturated_q, running_q, sample_runs_q} <= '0;
    end
  end

  assign report_o.step_ends = step_ends;
  assign report_o.sample_ends = step_ends && timing_i.last;
  assign report_o.dither_next = emits && emit.last && emit.layer == '0 && command_i.train;
  assign report_o.potential_saturated = potential_saturated_q;

  // ---- The trace port. A neuron that emits as a step ends belongs to the next step.

  trace_t neuron_events[Circuits];

  for (genvar circuit = 0; circuit < Circuits; circuit++) begin : gen_event
    assign neuron_events[circuit] = trace_event(
        emits && emit.circuits[circuit],
        TraceNeuron,
        timing_i.step + 16'(step_ends),
        first_neuron[emit.layer] + neuron_in(Lanes, (int'(emit.slot) | circuit) - first_slot[emit.layer]),
        {31'(emit_potentials[circuit]), emit_spikes[circuit]}
    );
  end

  assign trace_o[0] = input_event;
  assign trace_o[1] = neuron_events[0];
  assign trace_o[2] = Circuits > 1 && emits ? neuron_events[Circuits-1] : write_event;

`ifndef SYNTHESIS
  always @(posedge clk_i) begin
    if (rst_ni) begin
      memories_have_one_user: assert (!(running_q && (learning || command_i.parameter_request)));
      only_hidden_neurons_are_dropped: assert (!(halts_q && output_emits));
      neurons_and_writes_take_turns: assert (!(emits && write_event.valid));
      samples_do_not_overlap: assert (!(command_i.start && sample_runs_q));
    end
  end
`endif

endmodule
