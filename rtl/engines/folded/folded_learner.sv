// Updates the weights and thresholds of the neurons that erred, one value a clock, and serves the host.
//
// The pass over a neuron's weights also adds them, as they were, to their senders' feedback (eq. 23). The
// layer's last pass completes each sum, and so queues the errors of the layer below. The stages are:
//   name    the cursor names a value; its sender's trace is read
//   read    the word of weights, the threshold and the feedback are read
//   pick    the weight is picked from its word, and η·H is found
//   update  eq. 23 to 27
//   store   the value and the feedback are written; eq. 22
module folded_learner
  import samnet_pkg::*;
#(
    parameter  sizes_t Sizes      = '1,
    parameter  int     Layers     = 2,
    parameter  int     FracBits   = 16,
    parameter  int     WeightBits = 18,
    parameter  int     Lanes      = 10,
    parameter  bit     SinglePort = 0,
    localparam int     SlotBits   = index_bits(slot_of(Sizes, Lanes, Layers + 1, 0)),
    localparam int     SenderBits = larger(index_bits(size_of(Sizes, 0)), SlotBits),
    localparam int     WordBits   = index_bits(weight_words_below(Sizes, Lanes, Layers + 1)),
    localparam int     IndexBits  = index_bits(parameters_below(Sizes, Layers + 1))
) (
    input logic clk_i,
    input logic rst_ni,

    input logic [   LevelBits-1:0] level_i,
    input logic [RoundingBits-1:0] rounding_i,
    input all_layer_settings_t     layers_i,
    input logic [            15:0] step_i,

    input  error_t                output_error_i,
    input  logic   [SlotBits-1:0] output_slot_i,
    input  logic                  learn_i,
    output logic                  learning_o,
    output logic                  learned_o,
    output logic                  saturated_o,

    output logic   [SenderBits-1:0] sender_o,
    input  logic   [ TraceBits-1:0] input_trace_i,   // a clock later
    input  logic   [ TraceBits-1:0] hidden_trace_i,
    input  error_t                  hidden_accepts_i,

    output logic        [        WordBits-1:0] read_word_o,
    input  logic        [Lanes*WeightBits-1:0] weights_i,
    output logic        [        SlotBits-1:0] read_slot_o,
    input  logic signed [      WeightBits-1:0] threshold_i,        // two clocks later
    output logic                               write_weight_o,
    output logic                               write_threshold_o,
    output logic        [        WordBits-1:0] write_word_o,
    output logic        [        SlotBits-1:0] write_slot_o,
    output logic signed [      WeightBits-1:0] value_o,            // also what the host reads

    input  logic                         request_i,
    input  logic                         host_writes_i,
    input  logic        [ IndexBits-1:0] index_i,
    input  logic signed [WeightBits-1:0] host_value_i,
    output logic                         host_done_o,

    output trace_t event_o
);

  localparam int LayerBits = index_bits(Layers);
  localparam int LaneBits = $clog2(Lanes);
  localparam int StepBits = step_bits(FracBits);
  localparam int HiddenSlots = slot_of(Sizes, Lanes, Layers, 0);
  localparam int HiddenBits = index_bits(HiddenSlots);
  localparam int FeedbackBits =
      WeightBits - FracBits + FeedbackFracBits + $clog2(widest(Sizes, 2, Layers) + 1);

  typedef struct packed {
    logic                  updates;
    logic                  host;
    logic                  at_threshold;
    logic [LayerBits-1:0]  layer;
    logic [SlotBits-1:0]   slot;
    logic [SenderBits-1:0] sender;
    logic [WordBits-1:0]   word;
    error_t                error;
    logic                  first;
    logic                  last;
  } job_t;

  // Later stages need fewer fields, and synthesis drops the rest.
  /* verilator lint_off UNUSEDSIGNAL */
  job_t name, read, pick, update, store;
  layer_settings_t pick_settings, update_settings;
  /* verilator lint_on UNUSEDSIGNAL */

  error_t pick_accepts, update_accepts, store_accepts, store_sign, hidden_error;
  logic feeds_back_q;

  folded_cursor #(.Sizes(Sizes), .Layers(Layers), .Lanes(Lanes), .SinglePort(SinglePort)) u_cursor (
      .clk_i,
      .rst_ni,
      .queued_error_i(output_error_i | hidden_error),
      .queued_slot_i (learning_o ? SlotBits'(store.sender) : output_slot_i),
      .learn_i,
      .drained_i     (store.updates && store.at_threshold && store.last),
      .learning_o,
      .learned_o,
      .request_i,
      .index_i,
      .updates_o     (name.updates),
      .found_o       (name.host),
      .at_threshold_o(name.at_threshold),
      .layer_o       (name.layer),
      .slot_o        (name.slot),
      .sender_o      (name.sender),
      .word_o        (name.word),
      .error_o       (name.error),
      .first_o       (name.first),
      .last_o        (name.last)
  );

  always_ff @(posedge clk_i) begin
    {read, pick, update, store} <= {name, read, pick, update};
    if (!rst_ni) begin
      {read.updates, pick.updates, update.updates, store.updates} <= '0;
      {read.host, pick.host, update.host, store.host} <= '0;
    end
  end

  assign sender_o = name.sender;
  assign read_word_o = read.word;
  assign read_slot_o = read.slot;

  // ---- Read and pick

  logic [TraceBits-1:0] pick_trace;
  logic [StepBits-1:0] pick_step, update_step;
  logic signed [WeightBits-1:0] lane_weights[2**LaneBits], update_weight;

  // Lanes that do not exist repeat others, which leaves synthesis the least to build.
  for (genvar lane = 0; lane < 2 ** LaneBits; lane++) begin : gen_lane
    assign lane_weights[lane] = weights_i[(lane < Lanes ? lane : lane - 2 ** LaneBits / 2)*WeightBits+:WeightBits];
  end

  learn_weight_step #(.FracBits(FracBits)) u_step (
      .trace_i(pick_trace),
      .rate_i (pick_settings.rate),
      .fast_i (pick_settings.fast),
      .rounding_i,
      .step_o (pick_step)
  );

  always_ff @(posedge clk_i) begin
    {pick_settings, update_settings} <= {layers_i[2'(read.layer)], pick_settings};
    if (read.updates) pick_trace <= read.layer == '0 ? input_trace_i : hidden_trace_i;
    if (pick.updates || pick.host) begin
      update_step   <= pick_step;
      update_weight <= lane_weights[Lanes > 1 ? index_bits(Lanes)'(pick.slot) : '0];
    end
    {pick_accepts, update_accepts, store_accepts} <= {hidden_accepts_i, pick_accepts, update_accepts};
  end

  // ---- Update

  logic signed [WeightBits-1:0] weight, threshold, store_weight, store_threshold;
  logic signed [FeedbackBits-1:0] term, pick_feedback, update_feedback, store_feedback;
  logic weight_saturated, threshold_saturated, learns, writes, takes_threshold_q;

  assign learns = update.updates && update_settings.learn;
  assign writes = rst_ni && (learns || (update.host && host_writes_i));

  learn_weight #(.WeightBits(WeightBits), .StepBits(StepBits)) u_weight (
      .error_i    (update.error),
      .step_i     (update_step),
      .weight_i   (update_weight),
      .weight_o   (weight),
      .saturated_o(weight_saturated)
  );

  learn_threshold #(.FracBits(FracBits), .WeightBits(WeightBits)) u_threshold (
      .error_i    (update.error),
      .rate_i     (update_settings.threshold_rate),
      .threshold_i,
      .threshold_o(threshold),
      .saturated_o(threshold_saturated)
  );

  learn_feedback_term #(.FracBits(FracBits), .WeightBits(WeightBits), .TermBits(FeedbackBits)) u_term (
      .error_i (update.error),
      .weight_i(update_weight),
      .term_o  (term)
  );

  always_ff @(posedge clk_i) begin
    if (update.updates || update.host) begin
      store_weight      <= update.host && host_writes_i ? host_value_i : weight;
      store_threshold   <= threshold;
      takes_threshold_q <= update.at_threshold && !(update.host && host_writes_i);
      store_feedback    <= update_feedback + term;
    end
    update_feedback   <= pick.first ? '0 : pick_feedback;
    write_weight_o    <= writes && !update.at_threshold;
    write_threshold_o <= writes && update.at_threshold;
    saturated_o       <= rst_ni && learns && (update.at_threshold ? threshold_saturated : weight_saturated);
    feeds_back_q      <= rst_ni && update.updates && !update.at_threshold && update.layer != '0;
  end

  // ---- Store

  folded_ram #(.Depth(HiddenSlots), .SliceBits(FeedbackBits)) u_feedback (
      .clk_i,
      .read_address_i (HiddenBits'(read.sender)),
      .data_o         (pick_feedback),
      .write_i        (feeds_back_q),
      .write_address_i(HiddenBits'(store.sender)),
      .data_i         (store_feedback)
  );

  learn_feedback_sign #(.Bits(FeedbackBits)) u_sign (
      .feedback_i(store_feedback),
      .level_i,
      .error_o   (store_sign)
  );

  assign hidden_error = feeds_back_q && store.last ? store_accepts & store_sign : '0;
  assign value_o = takes_threshold_q ? store_threshold : store_weight;
  assign write_word_o = store.word;
  assign write_slot_o = store.slot;
  assign host_done_o = store.host;

  // ---- The trace port

  int places[Layers];

  for (genvar n = 0; n < Layers; n++) begin : gen_place
    localparam int Senders = size_of(Sizes, n);
    localparam int First = parameters_below(Sizes, n + 1);
    localparam int FirstSlot = slot_of(Sizes, Lanes, n + 1, 0);
    localparam int FirstSender = n == 0 ? 0 : slot_of(Sizes, Lanes, n, 0);

    assign places[n] = First + neuron_in(Lanes, int'(store.slot) - FirstSlot) * (Senders + 1) + (
        store.at_threshold ? Senders : n == 0 ? int'(store.sender) : neuron_in(Lanes, int'(store.sender) - FirstSender));
  end

  assign event_o =
      trace_event(write_weight_o || write_threshold_o, TraceWrite, step_i, places[store.layer], 32'(value_o));

`ifndef SYNTHESIS
  always @(posedge clk_i) begin
    if (rst_ni) begin
      one_port_suffices: assert (!(SinglePort && write_weight_o && read.updates && !read.at_threshold));
      one_error_a_clock: assert (output_error_i == '0 || !learning_o);
    end
  end
`endif

endmodule
