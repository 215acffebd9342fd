// Decoding an encoded value returns it. An engine's input spikes are wired straight to its output tallies,
// between the core's own receiver, timing and decoder. Any beat may arrive, at any time, again and again.
//
// Induction over the whole chain is slow for long codes. With a Deadline there is one beat and no waiting,
// and the answer must come in time, so unrolling that many clocks leaves no case out.
module formal_codec
  import samnet_pkg::*;
#(
    parameter int Nc       = 5,
    parameter int Tc       = 20,
    parameter int Settle   = Tc,
    parameter int Folded   = 1,
    parameter int Deadline = 0
) (
    input logic                clk_i,
    input logic [BeatBits-1:0] code_i,
    input logic                code_valid_i,
    input logic                result_ready_i
);

  localparam int CountBits = $clog2(Tc + 1);
  localparam int CodeBits = $clog2(Nc * Tc + 1);

  logic rst_n = 1'b0;
  logic owed_q = 1'b0;
  logic too_large_q = 1'b0;
  logic [CodeBits-1:0] code_q = '0;
  logic [BeatBits-1:0] result;
  logic [CountBits-1:0] count, tally;
  logic code_ready, load, ended, sound, start, step_ends, sample_ends, tally_next;
  logic result_valid, result_last;
  timing_t timing;

  logic code_valid, result_ready;

  if (Deadline == 0) begin : any_time
    assign {code_valid, result_ready} = {code_valid_i, result_ready_i};
  end else begin : once
    int clocks_q = 0;

    assign {code_valid, result_ready} = {clocks_q == 1, 1'b1};

    always_ff @(posedge clk_i) clocks_q <= clocks_q + 1;
    always_comb answers_in_time : assert ((clocks_q != 2 || owed_q) && (clocks_q != Deadline || !owed_q));
  end

  always_ff @(posedge clk_i) begin
    rst_n <= 1'b1;
    if (result_valid && result_ready) owed_q <= 1'b0;
    if (code_valid && code_ready) begin
      {owed_q, too_large_q, code_q} <= {1'b1, code_i > BeatBits'(Nc * Tc), CodeBits'(code_i)};
    end
  end

  nfr_receiver #(.Inputs(1), .Outputs(1), .InputNc(Nc), .OutputNc(Nc), .Tc(Tc)) u_receiver (
      .clk_i,
      .rst_ni            (rst_n),
      .open_i            (rst_n && !owed_q),
      .tdata_i           (code_i),
      .tlast_i           (1'b1),
      .tvalid_i          (code_valid),
      .tready_o          (code_ready),
      .count_o           (count),
      .count_is_input_o  (load),
      .count_is_teacher_o(),
      .ended_o           (ended),
      .sound_o           (sound),
      .targets_o         ()
  );

  assign start = ended && sound;

  samnet_timing #(.Tc(Tc), .Settle(Settle)) u_timing (
      .clk_i,
      .start_i    (start),
      .step_ends_i(step_ends),
      .timing_o   (timing)
  );

  if (Folded != 0) begin : gen_folded
    localparam int Bits = $clog2(Nc + 1);

    // Each step's list of the neurons that fired is turned back into spikes, one a clock.
    logic [Bits-1:0] position, position_q, neuron_q, row;
    logic running_q, valid_q, present, present_q, whole, last, spike;

    assign spike = present_q && row == neuron_q;
    assign last = neuron_q == Nc - 1;
    assign position = valid_q ? position_q + spike : '0;
    assign sample_ends = step_ends && timing.last;

    always_ff @(posedge clk_i) begin
      running_q <= rst_n && (start || (running_q && !sample_ends));
      valid_q   <= rst_n && (valid_q ? !last : running_q && whole && !step_ends);
      step_ends <= rst_n && valid_q && last;
      neuron_q  <= valid_q ? neuron_q + 1'b1 : '0;
      {position_q, present_q} <= {position, present};
    end

    folded_inputs #(.Neurons(Nc), .Tc(Tc), .Steps(Settle + Tc), .RowBits(Bits), .RowWords(1)) u_inputs (
        .clk_i,
        .rewind_i      (ended || sample_ends || !rst_n),
        .load_i        (load),
        .count_i       (count),
        .keep_phase_i  (1'b0),
        .frame_loaded_i(1'b0),
        .wants_frame_o (),
        .running_i     (running_q),
        .odd_step_i    (timing.step[0]),
        .step_ends_i   (step_ends),
        .list_i        (timing.step[0]),
        .position_i    (position),
        .present_o     (present),
        .whole_o       (whole),
        .row_o         (row),
        .learning_i    (1'b0),
        .sender_i      ('0),
        .sender_trace_o(),
        .event_o       ()
    );

    folded_outputs #(.Neurons(Nc), .Tc(Tc)) u_outputs (
        .clk_i,
        .timed_errors_i(1'b0),
        .first_step_i  (timing.first),
        .decoded_i     (timing.decoded),
        .last_step_i   (timing.last),
        .rewind_i      (ended || !rst_n),
        .load_i        (1'b0),
        .count_i       (count),
        .valid_i       (valid_q),
        .spike_i       (spike),
        .error_o       (),
        .tally_next_i  (tally_next),
        .tally_o       (tally)
    );
  end else begin : gen_parallel
    logic [Nc-1:0] spikes;
    logic advance;

    assign advance = start || (step_ends && !timing.last);

    parallel_encoders #(.Neurons(Nc), .Tc(Tc)) u_inputs (
        .clk_i,
        .load_i   (load),
        .restart_i(1'b1),
        .count_i  (count),
        .advance_i(advance),
        .spikes_o (spikes)
    );

    parallel_outputs #(.Neurons(Nc), .TallyBits(CountBits)) u_outputs (
        .clk_i,
        .timed_errors_i(1'b0),
        .first_step_i  (timing.first),
        .decoded_i     (timing.decoded),
        .last_step_i   (timing.last),
        .fire_i        (step_ends),
        .spikes_i      (spikes),
        .teachers_i    ('0),
        .erred_o       (),
        .errors_o      (),
        .forget_i      (1'b0),
        .tally_next_i  (tally_next),
        .tally_o       (tally)
    );

    always_ff @(posedge clk_i) {step_ends, sample_ends} <= rst_n ? {advance, step_ends && timing.last} : '0;
  end

  logic [$clog2(Settle+Tc+2)-1:0] steps_q = '0;

  always_ff @(posedge clk_i) steps_q <= start ? '0 : steps_q + step_ends;

  nfr_decoder #(.Outputs(1), .Nc(Nc), .Tc(Tc)) u_decoder (
      .clk_i,
      .rst_ni      (rst_n),
      .start_i     (sample_ends),
      .reject_i    (ended && !sound),
      .tally_i     (tally),
      .tally_next_o(tally_next),
      .tdata_o     (result),
      .tlast_o     (result_last),
      .tvalid_o    (result_valid),
      .tready_i    (result_ready)
  );

  always_comb begin
    if (rst_n && result_valid) begin
      one_result_for_each_code : assert (owed_q && result_last);
      decoded_is_encoded : assert (too_large_q || result == BeatBits'(code_q));
      too_large_is_rejected : assert (!too_large_q || result == '1);
      lasts_its_steps : assert (too_large_q || steps_q == Settle + Tc);
      zero : cover (result == '0);
      largest : cover (result == BeatBits'(Nc * Tc));
      rejected : cover (result == '1);
    end
  end

endmodule
