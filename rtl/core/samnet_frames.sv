// Takes a sequence's packet, and gives the engine one frame for each time step. See docs/sequences.md.
//
// The packet is a header, the targets if it learns, and then any number of frames. The header's bit 0 asks for
// learning. Its other bits, unless they are zero, ask for an answer after that many frames, again and again.
// At the first fault the rest of the packet is thrown away, and the frames before it still run.
module samnet_frames
  import samnet_pkg::*;
#(
    parameter  int Inputs    = 2,
    parameter  int Outputs   = 1,
    parameter  int InputNc   = 1,
    parameter  int OutputNc  = 1,
    parameter  int Tc        = 20,
    parameter  int Settle    = 4,
    localparam int CountBits = $clog2(Tc + 1)
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                open_i,     // beats may be taken
    input  logic                unloaded_i,
    input  logic [BeatBits-1:0] tdata_i,
    input  logic                tlast_i,
    input  logic                tvalid_i,
    output logic                tready_o,

    output logic [CountBits-1:0] count_o,
    output logic                 count_is_input_o,
    output logic                 count_is_teacher_o,
    output logic                 counts_ended_o,      // of a frame, or of the targets

    input  logic    wants_frame_i,
    output logic    frame_loaded_o,
    output logic    in_sequence_o,   // from the clock after the first frame
    output logic    train_o,
    input  logic    step_ends_i,
    output timing_t timing_o,

    output logic answer_o,
    output logic reject_o,
    input  logic result_taken_i,

    output logic receiving_o,  // from the packet's first beat to its last
    output logic busy_o        // and on until its frames have run
);

  localparam int BeatIndexBits = index_bits(larger(Inputs, Outputs));

  typedef enum logic [2:0] {
    Header,
    Codes,
    Judge,
    Discard,
    Drain,
    Answer
  } state_e;

  state_e state_q;
  logic [BeatIndexBits-1:0] beat_q;
  logic [BeatBits-2:0] period_q, frames_q;  // since the last answer, this frame included
  logic [1:0] pending_q;  // frames that the engine has and has not finished
  logic at_targets_q, faulty_q, has_last_frame_q;
  logic taken, codes_end, sound, drained;

  // A frame, and in the second receiver the targets, are dealt out and checked as a table's row would be.
  logic [CountBits-1:0] counts[2];
  logic [1:0] opens, readies, deals, endings, verdicts;

  assign opens = open_i && state_q == Codes ? {at_targets_q, !at_targets_q && wants_frame_i} : '0;

  for (genvar n = 0; n < 2; n++) begin : gen_receiver
    nfr_receiver #(
        .Inputs  (n != 0 ? Outputs : Inputs),
        .Outputs (1),
        .InputNc (n != 0 ? OutputNc : InputNc),
        .OutputNc(1),
        .Tc      (Tc)
    ) u_receiver (
        .clk_i,
        .rst_ni,
        .open_i(opens[n]),
        .tdata_i,
        .tlast_i(codes_end),
        .tvalid_i,
        .tready_o(readies[n]),
        .count_o(counts[n]),
        .count_is_input_o(deals[n]),
        .ended_o(endings[n]),
        .sound_o(verdicts[n]),
        /* verilator lint_off PINCONNECTEMPTY */
        .count_is_teacher_o(),
        .targets_o()
        /* verilator lint_on PINCONNECTEMPTY */
    );
  end

  assign tready_o = readies != '0 || (open_i && (state_q == Header || state_q == Discard));
  assign taken = tvalid_i && tready_o;
  assign codes_end = tlast_i || beat_q == BeatIndexBits'(at_targets_q ? Outputs - 1 : Inputs - 1);

  assign count_o = counts[at_targets_q];
  assign {count_is_teacher_o, count_is_input_o} = deals;
  assign counts_ended_o = endings != '0;
  assign sound = at_targets_q ? verdicts[1] && receiving_o : verdicts[0];
  assign frame_loaded_o = endings[0] && verdicts[0];

  assign drained = state_q == Drain && pending_q == '0;
  assign answer_o = drained && !faulty_q;
  assign reject_o = drained && faulty_q;

  always_ff @(posedge clk_i) begin
    if (taken) receiving_o <= !tlast_i;
    if (frame_loaded_o != step_ends_i) pending_q <= frame_loaded_o ? pending_q + 1'b1 : pending_q - 1'b1;
    if (frame_loaded_o) begin
      in_sequence_o    <= 1'b1;
      has_last_frame_q <= !receiving_o;
      frames_q         <= frames_q + 1'b1;
    end

    case (state_q)
      Header: begin
        {period_q, train_o} <= tdata_i;
        at_targets_q <= tdata_i[0];
        faulty_q <= tlast_i || unloaded_i;
        frames_q <= 1;
        beat_q <= '0;
        if (taken) begin
          busy_o  <= 1'b1;
          state_q <= state_e'(tlast_i ? Drain : unloaded_i ? Discard : Codes);
        end
      end
      Codes: begin
        if (taken) beat_q <= codes_end ? '0 : beat_q + 1'b1;
        if (taken && codes_end) state_q <= Judge;
      end
      Judge: begin
        if (counts_ended_o) begin
          at_targets_q <= 1'b0;
          faulty_q <= !sound;
          if (!receiving_o) state_q <= Drain;
          else if (!sound) state_q <= Discard;
          else state_q <= state_e'(!at_targets_q && period_q != '0 && frames_q == period_q ? Drain : Codes);
        end
      end
      Discard: if (taken && tlast_i) state_q <= Drain;
      Drain: begin
        if (drained) state_q <= Answer;
        if (drained && !receiving_o) {busy_o, in_sequence_o, has_last_frame_q} <= '0;
      end
      default: begin
        frames_q <= 1;
        if (result_taken_i) state_q <= state_e'(receiving_o ? Codes : Header);
      end
    endcase

    if (!rst_ni) begin
      state_q <= Header;
      {receiving_o, busy_o, in_sequence_o, has_last_frame_q, pending_q} <= '0;
    end
  end

  /* verilator lint_off UNUSEDSIGNAL */
  timing_t counted;  // only the packet knows which step is the last
  /* verilator lint_on UNUSEDSIGNAL */

  samnet_timing #(.Tc(2 ** 16 - Settle), .Settle(Settle)) u_timing (
      .clk_i,
      .start_i (frame_loaded_o && !in_sequence_o),
      .step_ends_i,
      .timing_o(counted)
  );

  assign timing_o.step = counted.step;
  assign timing_o.first = counted.first;
  assign timing_o.decoded = counted.decoded;
  assign timing_o.last = has_last_frame_q && pending_q == 2'd1;

`ifndef SYNTHESIS
  always @(posedge clk_i) begin
    if (rst_ni) begin
      each_step_has_a_frame: assert (!step_ends_i || pending_q != '0);
      at_most_three_frames_wait: assert (!frame_loaded_o || step_ends_i || pending_q != '1);
    end
  end
`endif

endmodule
