// Two slots take turns, so that one request runs while the line carries the last reply and the next request.
//
// A slot keeps its reply until its next request starts. A repeated request gets that reply and does not run.
module board_slots
  import board_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic       received_slot_i,
    input  logic       accepted_i,
    input  logic       repeated_i,
    output logic [1:0] pending_o,

    output logic    run_o,
    output logic    run_slot_o,
    input  logic    finished_i,
    input  offset_t reply_words_i,

    output logic    send_o,
    output logic    send_slot_o,
    output offset_t send_words_o,
    input  logic    sending_i
);

  logic [1:0] owed_q;  // a reply is to be sent
  offset_t words0_q, words1_q;

  assign run_o = pending_o[run_slot_o] && !(sending_i && send_slot_o == run_slot_o);
  assign send_o = !sending_i && owed_q[send_slot_o];
  assign send_words_o = send_slot_o ? words1_q : words0_q;

  always_ff @(posedge clk_i) begin
    if (send_o) owed_q[send_slot_o] <= 1'b0;
    else if (!sending_i) send_slot_o <= !send_slot_o;
    if (repeated_i && !pending_o[received_slot_i]) owed_q[received_slot_i] <= 1'b1;
    if (accepted_i) {pending_o[received_slot_i], owed_q[received_slot_i]} <= 2'b10;
    if (finished_i) begin
      {pending_o[run_slot_o], owed_q[run_slot_o]} <= 2'b01;
      if (run_slot_o) words1_q <= reply_words_i;
      else words0_q <= reply_words_i;
      run_slot_o <= !run_slot_o;
    end
    if (!rst_ni) {pending_o, owed_q, run_slot_o, send_slot_o, words0_q, words1_q} <= '0;
  end

endmodule
