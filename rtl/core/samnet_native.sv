// The core without a bus: two streams, and a port for one register access at a time.
// samnet_core describes the parameters and the packets.
module samnet_native
  import samnet_pkg::*;
#(
    parameter int Inputs        = 2,   // values, of InputNc neurons each
    parameter int Hidden1       = 40,  // neurons
    parameter int Hidden2       = 0,   // 0 leaves the layer out
    parameter int Hidden3       = 0,
    parameter int Outputs       = 1,   // values, of OutputNc neurons each
    parameter int InputNc       = 5,
    parameter int OutputNc      = 5,
    parameter int Tc            = 20,  // time steps in the code's window, and at the end of a sample
    parameter int Settle        = Tc,  // time steps before those
    parameter int Frames        = 0,   // 1 takes sequences, with a frame of inputs for each time step
    parameter int FracBits      = 16,
    parameter int WeightBits    = 18,
    parameter int PotentialBits = 24,
    parameter int Lanes         = 10,  // weights read in a clock; 0 builds every synapse
    parameter int Circuits      = 1,   // neurons run in a clock: 1, or 2 with an even number of lanes
    parameter int SinglePort    = 0,   // 1 keeps the weights in single-port RAM, which the host must load

    // To start as a trained network, with values from `samnet export`. Weights otherwise power up as zero.
    // The file names have no type because Icarus cannot pass a string parameter down.
    parameter setting_words_t ResetSettings     = DefaultSettings,
    parameter                 WeightsFile       = "",  // with lanes: the RAMs' contents, for $readmemh
    parameter                 ThresholdsFile    = "",
    parameter                 InitialParameters = 0,   // without: WeightBits each, the host's first lowest

    localparam int     Layers = layers_of(Hidden2, Hidden3),
    localparam sizes_t Sizes  = sizes_of(Inputs * InputNc, Hidden1, Hidden2, Hidden3, Outputs * OutputNc)
) (
    input logic clk_i,
    input logic rst_ni,  // synchronous; weights and thresholds keep their values

    // Samples
    input  logic [BeatBits-1:0] s_axis_tdata,
    input  logic                s_axis_tlast,
    input  logic                s_axis_tvalid,
    output logic                s_axis_tready,

    // Results
    output logic [BeatBits-1:0] m_axis_tdata,
    output logic                m_axis_tlast,
    output logic                m_axis_tvalid,
    input  logic                m_axis_tready,

    // Settings, counters, weights and thresholds. An access holds until done_o. No beat of a sample is taken
    // while open_i is set, which must last from the access until the bus has acknowledged it.
    input  logic                   open_i,
    input  logic                   access_i,
    input  logic                   write_i,
    input  logic [AddressBits-1:0] address_i,
    input  logic [           31:0] write_data_i,
    input  logic [            3:0] write_strobes_i,
    output logic                   done_o,
    output logic                   refused_o,
    output logic [           31:0] read_data_o,

    // The trace port, which costs nothing if it is left open.
    output trace_t trace_o       [trace_channels(Sizes, Layers, Lanes)],
    output logic   trace_begins_o,
    output logic   trace_ends_o
);

  localparam int InputNeurons = Inputs * InputNc;
  localparam int OutputNeurons = Outputs * OutputNc;
  localparam int Parameters = parameters_below(Sizes, Layers + 1);
  localparam int CountBits = $clog2(Tc + 1);
  localparam int TallyBits = tally_bits(Frames != 0, Tc, larger(OutputNc, 1));

  localparam int Widest =
      larger(larger(larger(InputNeurons, OutputNeurons), Hidden1), larger(Hidden2, Hidden3));

  if (Inputs < 1 || Outputs < 1 || InputNc < 1 || OutputNc < 1 || Hidden1 < 1) begin : gen_empty
    $fatal(1, "samnet_core: Inputs, Outputs, InputNc, OutputNc and Hidden1 must be at least 1");
  end else if (Hidden2 < 0 || Hidden3 < 0 || (Hidden3 > 0 && Hidden2 == 0)) begin : gen_gap
    $fatal(1, "samnet_core: Hidden2 and Hidden3 must not be negative, and Hidden3 needs Hidden2");
  end else if (Widest > 8192 || Parameters > 4000000) begin : gen_too_large
    $fatal(1, "samnet_core: at most 8,192 neurons a layer and 4,000,000 weights and thresholds");
  end else if (Tc < 1 || Tc > 1024 || larger(InputNc, OutputNc) * Tc > 32767) begin : gen_bad_code
    $fatal(1, "samnet_core: Tc must be from 1 to 1,024, and Nc * Tc at most 32,767");
  end else if (Settle < 0 || Settle > 1024) begin : gen_bad_settle
    $fatal(1, "samnet_core: Settle must be from 0 to 1,024");
  end else if (FracBits < 12 || WeightBits < FracBits + 2 || WeightBits > 22) begin : gen_bad_weights
    $fatal(1, "samnet_core: FracBits must be at least 12, and WeightBits from FracBits + 2 to 22");
  end else if (PotentialBits < WeightBits + 2 || PotentialBits > 27) begin : gen_bad_potentials
    $fatal(1, "samnet_core: PotentialBits must be from WeightBits + 2 to 27");
  end else if (Lanes < 0 || Lanes > 256) begin : gen_bad_lanes
    $fatal(1, "samnet_core: Lanes must be from 0 to 256");
  end else if (Circuits != 1 && (Circuits != 2 || Lanes == 0 || Lanes % 2 != 0)) begin : gen_bad_circuits
    $fatal(1, "samnet_core: Circuits must be 1, or 2 with an even number of Lanes");
  end else if (SinglePort != 0 && (Lanes == 0 || WeightsFile != "")) begin : gen_bad_ports
    $fatal(1, "samnet_core: SinglePort needs Lanes, and cannot take a WeightsFile");
  end

  settings_t settings;
  all_layer_settings_t layers;
  timing_t timing;

  logic [4*32-1:0] counters;
  logic parameter_request, parameter_done;
  logic [index_bits(Parameters)-1:0] parameter_index;
  logic signed [WeightBits-1:0] parameter_value;

  logic [CountBits-1:0] count;
  logic [TallyBits-1:0] tally;
  logic count_is_input, count_is_teacher, tally_next;
  logic packet_ended, train, start, answer, reject, result_taken, unloaded, busy;
  logic frame_loaded, in_sequence, receiving;
  /* verilator lint_off UNUSEDSIGNAL */
  logic wants_frame;  // a core for rows has no use for it
  /* verilator lint_on UNUSEDSIGNAL */
  logic step_ends, sample_ends, dither_next, weight_saturated, potential_saturated;

  assign result_taken = m_axis_tvalid && m_axis_tready && m_axis_tlast;

  samnet_registers #(
      .ShapeWords({
        {15'd0, Frames != 0, 16'(Settle)},
        {8'd0, 8'(PotentialBits), 8'(WeightBits), 8'(FracBits)},
        {16'(OutputNc), 16'(InputNc)},
        {16'(Tc), 16'(Hidden3)},
        {16'(Hidden2), 16'(Hidden1)},
        {16'(Outputs), 16'(Inputs)}
      }),
      .ResetSettings(ResetSettings),
      .Parameters   (Parameters),
      .WeightBits   (WeightBits),
      .NeedsLoading (SinglePort != 0)
  ) u_registers (
      .clk_i,
      .rst_ni,
      .access_i,
      .write_i,
      .address_i,
      .write_data_i,
      .write_strobes_i,
      .done_o,
      .refused_o,
      .read_data_o,
      .learns_i           (start && train),
      .busy_i             (busy),
      .receiving_i        (receiving),
      .counters_i         (counters),
      .dither_next_i      (dither_next),
      .unloaded_o         (unloaded),
      .settings_o         (settings),
      .layers_o           (layers),
      .parameter_request_o(parameter_request),
      .parameter_index_o  (parameter_index),
      .parameter_done_i   (parameter_done),
      .parameter_i        (parameter_value)
  );

  logic [3:0] counted_events, counted_periods;

  assign counted_events  = {potential_saturated, weight_saturated, reject, sample_ends};
  assign counted_periods = {step_ends, step_ends, 2'b11};

  for (genvar n = 0; n < 4; n++) begin : gen_counter
    samnet_counter u_counter (
        .clk_i,
        .rst_ni,
        .event_i      (counted_events[n]),
        .period_ends_i(counted_periods[n]),
        .count_o      (counters[n*32+:32])
    );
  end

  if (Frames != 0) begin : gen_frames
    samnet_frames #(
        .Inputs  (Inputs),
        .Outputs (Outputs),
        .InputNc (InputNc),
        .OutputNc(OutputNc),
        .Tc      (Tc),
        .Settle  (Settle)
    ) u_frames (
        .clk_i,
        .rst_ni,
        .open_i            (!open_i),
        .unloaded_i        (unloaded),
        .tdata_i           (s_axis_tdata),
        .tlast_i           (s_axis_tlast),
        .tvalid_i          (s_axis_tvalid),
        .tready_o          (s_axis_tready),
        .count_o           (count),
        .count_is_input_o  (count_is_input),
        .count_is_teacher_o(count_is_teacher),
        .counts_ended_o    (packet_ended),
        .wants_frame_i     (wants_frame),
        .frame_loaded_o    (frame_loaded),
        .in_sequence_o     (in_sequence),
        .train_o           (train),
        .step_ends_i       (step_ends),
        .timing_o          (timing),
        .answer_o          (answer),
        .reject_o          (reject),
        .result_taken_i    (result_taken),
        .receiving_o       (receiving),
        .busy_o            (busy)
    );

    assign start = frame_loaded && !in_sequence;
  end else begin : gen_rows
    logic packet_sound;

    // From a packet's last beat until its sample has run, and until its result has been taken.
    logic busy_q, owes_result_q;

    assign start  = packet_ended && packet_sound && !unloaded;
    assign reject = packet_ended && !start;
    assign answer = sample_ends;
    assign busy = busy_q;
    assign {frame_loaded, in_sequence, receiving} = '0;

    always_ff @(posedge clk_i) begin
      if (s_axis_tvalid && s_axis_tready && s_axis_tlast) {busy_q, owes_result_q} <= '1;
      if (sample_ends || reject) busy_q <= 1'b0;
      if (result_taken) owes_result_q <= 1'b0;
      if (!rst_ni) {busy_q, owes_result_q} <= '0;
    end

    nfr_receiver #(
        .Inputs  (Inputs),
        .Outputs (Outputs),
        .InputNc (InputNc),
        .OutputNc(OutputNc),
        .Tc      (Tc)
    ) u_receiver (
        .clk_i,
        .rst_ni,
        .open_i            (!owes_result_q && !open_i),
        .tdata_i           (s_axis_tdata),
        .tlast_i           (s_axis_tlast),
        .tvalid_i          (s_axis_tvalid),
        .tready_o          (s_axis_tready),
        .count_o           (count),
        .count_is_input_o  (count_is_input),
        .count_is_teacher_o(count_is_teacher),
        .ended_o           (packet_ended),
        .sound_o           (packet_sound),
        .targets_o         (train)
    );

    samnet_timing #(.Tc(Tc), .Settle(Settle)) u_timing (
        .clk_i,
        .start_i    (start),
        .step_ends_i(step_ends),
        .timing_o   (timing)
    );
  end

  nfr_decoder #(.Outputs(Outputs), .Nc(OutputNc), .Tc(2 ** TallyBits - 1)) u_decoder (
      .clk_i,
      .rst_ni,
      .start_i     (answer),
      .reject_i    (reject),
      .tally_i     (tally),
      .tally_next_o(tally_next),
      .tdata_o     (m_axis_tdata),
      .tlast_o     (m_axis_tlast),
      .tvalid_o    (m_axis_tvalid),
      .tready_i    (m_axis_tready)
  );

  command_t command;
  report_t  report;

  assign command.count_is_input = count_is_input;
  assign command.count_is_teacher = count_is_teacher;
  assign command.packet_ended = packet_ended;
  assign command.start = start;
  assign command.train = train;
  assign command.frame_loaded = frame_loaded;
  assign command.in_sequence = in_sequence;
  assign command.abandon = reject && in_sequence;
  assign command.tally_next = tally_next;
  assign command.parameter_request = parameter_request;
  assign command.parameter_write = write_i;

  assign wants_frame = report.wants_frame;
  assign step_ends = report.step_ends;
  assign sample_ends = report.sample_ends;
  assign dither_next = report.dither_next;
  assign weight_saturated = report.weight_saturated;
  assign potential_saturated = report.potential_saturated;
  assign parameter_done = report.parameter_done;

  assign trace_begins_o = start;

  always_ff @(posedge clk_i) trace_ends_o <= rst_ni && (sample_ends || command.abandon);

  if (Lanes > 0) begin : gen_folded
    folded_engine #(
        .Sizes         (Sizes),
        .Layers        (Layers),
        .Tc            (Tc),
        .Settle        (Settle),
        .Frames        (Frames != 0),
        .TallyBits     (TallyBits),
        .FracBits      (FracBits),
        .WeightBits    (WeightBits),
        .PotentialBits (PotentialBits),
        .Lanes         (Lanes),
        .Circuits      (Circuits),
        .SinglePort    (SinglePort != 0),
        .WeightsFile   (WeightsFile),
        .ThresholdsFile(ThresholdsFile)
    ) u_engine (
        .clk_i,
        .rst_ni,
        .settings_i       (settings),
        .layers_i         (layers),
        .timing_i         (timing),
        .command_i        (command),
        .report_o         (report),
        .count_i          (count),
        .tally_o          (tally),
        .parameter_index_i(parameter_index),
        .parameter_i      (write_data_i[WeightBits-1:0]),
        .parameter_o      (parameter_value),
        .trace_o
    );
  end else begin : gen_parallel
    parallel_engine #(
        .Sizes        (Sizes),
        .Layers       (Layers),
        .Tc           (Tc),
        .Frames       (Frames != 0),
        .TallyBits    (TallyBits),
        .FracBits     (FracBits),
        .WeightBits   (WeightBits),
        .PotentialBits(PotentialBits),
        .Initial      ((Parameters * WeightBits)'(InitialParameters))
    ) u_engine (
        .clk_i,
        .rst_ni,
        .settings_i       (settings),
        .layers_i         (layers),
        .timing_i         (timing),
        .command_i        (command),
        .report_o         (report),
        .count_i          (count),
        .tally_o          (tally),
        .parameter_index_i(parameter_index),
        .parameter_i      (write_data_i[WeightBits-1:0]),
        .parameter_o      (parameter_value),
        .trace_o
    );
  end

`ifndef SYNTHESIS
  always @(posedge clk_i) begin
    if (rst_ni) begin
      steps_belong_to_a_sample: assert (busy || !(step_ends || dither_next));
      a_sample_ends_with_its_last_step: assert (sample_ends == (step_ends && timing.last));
      parameters_are_not_accessed_in_a_sample: assert (!(parameter_request && busy));
      only_requests_are_answered: assert (parameter_request || !parameter_done);
    end
  end
`endif

endmodule
