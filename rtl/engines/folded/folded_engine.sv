// The network folded onto Lanes synapses and one neuron, over block RAM.
//
// Each word of weights goes down one pipeline:
//   issue   the sequencer, or the host's cursor, names it
//   read    its neuron's error is looked up
//   update  the lanes apply the last step's update
//   sum     it is written back; forward, the lanes are added; backward, each lane adds to its feedback
//   gather  forward, a neuron's words are added; backward, the feedback becomes errors
//   charge  eq. 1, and the threshold's update
//   fire    eq. 2 to 5
//   emit    a hidden spike goes to the senders, an output spike meets its teacher
module folded_engine
  import samnet_pkg::*;
#(
    parameter  sizes_t Sizes          = '1,
    parameter  int     Layers         = 2,
    parameter  int     Tc             = 20,
    parameter  int     FracBits       = 16,
    parameter  int     WeightBits     = 18,
    parameter  int     PotentialBits  = 24,
    parameter  int     Lanes          = 10,
    parameter          WeightsFile    = "",
    parameter          ThresholdsFile = "",
    localparam int     CountBits      = $clog2(Tc + 1),
    localparam int     IndexBits      = index_bits(parameters_below(Sizes, Layers + 1))
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  settings_t                    settings_i,
    input  all_layer_settings_t          layers_i,
    input  timing_t                      timing_i,
    input  command_t                     command_i,
    output report_t                      report_o,
    input  logic        [ CountBits-1:0] count_i,
    output logic        [ CountBits-1:0] tally_o,
    input  logic        [ IndexBits-1:0] parameter_index_i,
    input  logic signed [WeightBits-1:0] parameter_i,
    output logic signed [WeightBits-1:0] parameter_o
);

  localparam int Neurons = neurons_below(Sizes, Layers + 1);
  localparam int Words = words_below(Sizes, Lanes, Layers);
  localparam int WeightWords = weight_words_below(Sizes, Lanes, Layers + 1);
  localparam int LayerBits = index_bits(Layers);
  localparam int NeuronBits = index_bits(Neurons);
  localparam int WordBits = index_bits(Words);
  localparam int LaneBits = index_bits(Lanes);
  localparam int WeightAddressBits = index_bits(WeightWords);
  localparam int StepBits = step_bits(FracBits);
  localparam int WordSumBits = WeightBits + $clog2(Lanes);
  localparam int DriveBits = WeightBits + $clog2(larger(widest(Sizes, 0, Layers - 1), Lanes));
  localparam int FeedbackBits =
      WeightBits - FracBits + FeedbackFracBits + $clog2(widest(Sizes, 2, Layers) + 1);
  localparam logic [LayerBits-1:0] OutputLayer = LayerBits'(Layers - 1);

  typedef struct packed {
    logic                         forward;
    logic                         backward;
    logic                         host;
    logic [LayerBits-1:0]         layer;
    logic [WeightAddressBits-1:0] address;
    logic [WordBits-1:0]          word;
    logic [NeuronBits-1:0]        neuron;
    logic [LaneBits-1:0]          neuron_lane;
    logic                         first;
    logic                         last;
    logic                         layer_ends;
  } job_t;

  localparam job_t KindBits = {3'b111, ($bits(job_t) - 3)'(0)};

  // Later stages need fewer fields, and synthesis drops the rest.
  /* verilator lint_off UNUSEDSIGNAL */
  job_t issue, read, update, sum, gather, charge, fire, emit;
  layer_settings_t read_settings, charge_settings;
  /* verilator lint_on UNUSEDSIGNAL */

  // ---- Issue

  logic issuing, issuing_backward, encoding, final_pass;
  logic step_ends_q;
  logic erred_q;  // an output has erred in this step
  logic owed_q;  // an output erred in the last step, so an update is owed
  logic [WeightAddressBits-1:0] pass_address, host_address;
  logic [NeuronBits-1:0] pass_neuron, host_neuron;
  logic [WordBits-1:0] neuron_word;
  logic [LaneBits-1:0] host_lane;
  logic host_at_threshold;

  assign final_pass = command_i.train ? timing_i.over : timing_i.last;

  folded_sequencer #(.Sizes(Sizes), .Layers(Layers), .Lanes(Lanes)) u_sequencer (
      .clk_i,
      .rst_ni,
      .start_i      (command_i.start),
      .encoding_i   (encoding),
      .step_ends_i  (step_ends_q),
      .final_pass_i (final_pass),
      .erred_i      (erred_q),
      .valid_o      (issuing),
      .backward_o   (issuing_backward),
      .layer_o      (issue.layer),
      .address_o    (pass_address),
      .word_o       (issue.word),
      .neuron_o     (pass_neuron),
      .neuron_word_o(neuron_word),
      .neuron_lane_o(issue.neuron_lane),
      .first_o      (issue.first),
      .last_o       (issue.last),
      .layer_ends_o (issue.layer_ends)
  );

  folded_cursor #(.Sizes(Sizes), .Layers(Layers), .Lanes(Lanes)) u_cursor (
      .clk_i,
      .rst_ni,
      .request_i     (command_i.parameter_request),
      .index_i       (parameter_index_i),
      .found_o       (issue.host),
      .address_o     (host_address),
      .lane_o        (host_lane),
      .neuron_o      (host_neuron),
      .at_threshold_o(host_at_threshold)
  );

  assign issue.forward = issuing && !issuing_backward;
  assign issue.backward = issuing && issuing_backward;
  assign issue.address = issue.host ? host_address : pass_address;
  assign issue.neuron = issue.host ? host_neuron : pass_neuron;

  always_ff @(posedge clk_i) begin
    {read, update, sum, gather, charge, fire, emit} <=
        {issue, read, update, sum, gather, charge, fire} & ~{7{rst_ni ? job_t'(0) : KindBits}};
  end

  // ---- Read: an error is a sign from the backward pass, masked by what the neuron accepted when it fired.
  // An output neuron has no sign, and stores its error as the mask.

  error_t read_accepts, read_sign, read_error, emit_accepts, emit_output_error;
  error_t update_error, sum_error, gather_error, charge_error;  // to learn from
  error_t update_feedback, sum_feedback;  // to pass backward
  logic [2*Lanes-1:0] read_signs, gather_signs;
  logic neuron_emits, output_emits;

  assign neuron_emits = emit.forward && emit.last;
  assign output_emits = neuron_emits && emit.layer == OutputLayer;

  folded_ram #(.Depth(Neurons), .SliceBits(2)) u_accepts (
      .clk_i,
      .read_address_i (pass_neuron),
      .data_o         (read_accepts),
      .write_i        (neuron_emits),
      .write_address_i(emit.neuron),
      .data_i         (output_emits ? emit_output_error : emit_accepts)
  );

  folded_ram #(.Depth(Words), .SliceBits(2 * Lanes)) u_signs (
      .clk_i,
      .read_address_i (neuron_word),
      .data_o         (read_signs),
      .write_i        (gather.backward && gather.last),
      .write_address_i(gather.word),
      .data_i         (gather_signs)
  );

  assign read_sign = read.layer == OutputLayer ? '1 : 2'(read_signs >> {read.neuron_lane, 1'b0});
  assign read_error = read_accepts & read_sign;
  assign read_settings = layers_i[2'(read.layer)];

  always_ff @(posedge clk_i) begin
    update_error    <= read.forward && owed_q && read_settings.learn ? read_error : '0;
    update_feedback <= read.backward ? read_error : '0;
    {sum_error, gather_error, charge_error} <= {update_error, sum_error, gather_error};
    sum_feedback <= update_feedback;
  end

  // ---- Update, sum and gather

  logic [Lanes*(StepBits+1)-1:0] update_senders;
  logic [Lanes*WeightBits-1:0] update_weights, sum_weights, sum_drives;
  logic signed [WeightBits-1:0] lane_weight[Lanes];
  logic [Lanes-1:0] sum_saturated;
  logic signed [WordSumBits-1:0] sum_total, gather_total;
  logic signed [DriveBits-1:0] charge_drive;
  logic host_writes_weight;

  assign host_writes_weight = command_i.parameter_write && !host_at_threshold;

  folded_ram #(.Depth(WeightWords), .SliceBits(Lanes * WeightBits), .File(WeightsFile)) u_weights (
      .clk_i,
      .read_address_i (read.address),
      .data_o         (update_weights),
      .write_i        ((sum.forward && sum_error != '0) || (sum.host && host_writes_weight)),
      .write_address_i(sum.address),
      .data_i         (sum_weights)
  );

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    folded_lane #(.FracBits(FracBits), .WeightBits(WeightBits), .FeedbackBits(FeedbackBits)) u_lane (
        .clk_i,
        .update_valid_i      (update.forward || update.backward || update.host),
        .update_error_i      (update_error),
        .update_weight_i     (update_weights[lane*WeightBits+:WeightBits]),
        .update_step_i       (update_senders[lane*(StepBits+1)+:StepBits]),
        .update_spike_i      (update_senders[lane*(StepBits+1)+StepBits]),
        .update_replace_i    (update.host && host_writes_weight && host_lane == LaneBits'(lane)),
        .update_replacement_i(parameter_i),
        .sum_backward_i      (sum.backward),
        .sum_first_i         (sum.first),
        .sum_error_i         (sum_feedback),
        .sum_weight_o        (lane_weight[lane]),
        .sum_drive_o         (sum_drives[lane*WeightBits+:WeightBits]),
        .sum_saturated_o     (sum_saturated[lane]),
        .gather_level_i      (settings_i.level),
        .gather_sign_o       (gather_signs[2*lane+:2])
    );

    assign sum_weights[lane*WeightBits+:WeightBits] = lane_weight[lane];
  end

  sam_sum #(.Count(Lanes), .Bits(WeightBits)) u_sum (
      .terms_i(sum_drives),
      .sum_o  (sum_total)
  );

  always_ff @(posedge clk_i) begin
    gather_total <= sum_total;
    if (gather.forward) begin
      charge_drive <= (gather.first ? DriveBits'(0) : charge_drive) + DriveBits'(gather_total);
    end
  end

  // ---- Charge and fire

  logic signed [WeightBits-1:0] fire_threshold;
  logic neuron_fires, threshold_saturated, potential_saturated, emit_spike;

  assign charge_settings = layers_i[2'(charge.layer)];
  assign neuron_fires = fire.forward && fire.last;

  folded_layer #(
      .Neurons      (Neurons),
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .DriveBits    (DriveBits),
      .File         (ThresholdsFile)
  ) u_layer (
      .clk_i,
      .binary_teacher_i(settings_i.binary_teacher),
      .reset_i                   (settings_i.reset),
      .window_i                  (settings_i.window),
      .first_step_i              (timing_i.first),
      .gather_neuron_i           (gather.neuron),
      .charge_valid_i            ((charge.forward && charge.last) || charge.host),
      .charge_drive_i            (charge_drive),
      .charge_error_i            (charge_error),
      .charge_rate_i             (charge_settings.threshold_rate),
      .charge_replace_i          (charge.host && command_i.parameter_write && host_at_threshold),
      .charge_replacement_i      (parameter_i),
      .fire_valid_i              (neuron_fires || fire.host),
      .fire_neuron_i             (fire.neuron),
      .fire_threshold_o          (fire_threshold),
      .fire_threshold_saturated_o(threshold_saturated),
      .fire_potential_saturated_o(potential_saturated),
      .emit_spike_o              (emit_spike),
      .emit_accepts_o            (emit_accepts)
  );

  assign parameter_o = host_at_threshold ? fire_threshold : lane_weight[host_lane];

  // ---- Emit. The next step's inputs are encoded while the output layer runs, as the senders are free then.

  logic hidden_layers_end, input_valid, input_last, input_spike, first_encoding_q;

  assign hidden_layers_end = fire.forward && fire.layer_ends && fire.layer == OutputLayer - 1'b1;

  folded_inputs #(.Neurons(size_of(Sizes, 0)), .Tc(Tc)) u_inputs (
      .clk_i,
      .rst_ni,
      .rewind_i(command_i.packet_ended),
      .load_i  (command_i.count_is_input),
      .count_i,
      .encode_i(command_i.start || (hidden_layers_end && !final_pass)),
      .busy_o  (encoding),
      .valid_o (input_valid),
      .last_o  (input_last),
      .spike_o (input_spike)
  );

  folded_senders #(.Sizes(Sizes), .Layers(Layers), .Lanes(Lanes), .FracBits(FracBits)) u_senders (
      .clk_i,
      .rst_ni,
      .layers_i,
      .rounding_i(settings_i.rounding),
      .valid_i     (input_valid || (neuron_emits && !output_emits)),
      .first_step_i(input_valid ? first_encoding_q : timing_i.first),
      .layer_ends_i(input_valid ? input_last : emit.layer_ends),
      .spike_i     (input_valid ? input_spike : emit_spike),
      .word_i      (read.word),
      .senders_o   (update_senders)
  );

  folded_outputs #(.Neurons(size_of(Sizes, Layers)), .Tc(Tc)) u_outputs (
      .clk_i,
      .timed_errors_i(settings_i.timed_errors),
      .decoded_i   (timing_i.decoded),
      .last_step_i (timing_i.last),
      .rewind_i    (command_i.packet_ended || !rst_ni),
      .load_i      (command_i.count_is_teacher),
      .count_i,
      .valid_i     (output_emits && !timing_i.over),
      .spike_i     (emit_spike),
      .error_o     (emit_output_error),
      .tally_next_i(command_i.tally_next),
      .tally_o
  );

  logic teaching;

  assign teaching = command_i.train && !timing_i.over;

  always_ff @(posedge clk_i) begin
    step_ends_q <= rst_ni && output_emits && emit.layer_ends;
    if (output_emits && teaching && emit_output_error != '0) erred_q <= 1'b1;
    if (hidden_layers_end) first_encoding_q <= 1'b0;
    if (step_ends_q) {owed_q, erred_q} <= {erred_q, 1'b0};
    if (command_i.start) {owed_q, erred_q, first_encoding_q} <= 3'b001;
  end

  assign report_o.step_ends = step_ends_q;
  assign report_o.sample_ends = step_ends_q && final_pass;
  assign report_o.dither_next = step_ends_q && teaching;
  assign report_o.weight_saturated =
      (sum.forward && sum_saturated != '0) || (neuron_fires && threshold_saturated);
  assign report_o.potential_saturated = neuron_fires && potential_saturated && !timing_i.over;
  assign report_o.parameter_done = emit.host;

endmodule
