// Sends a slot's reply as a frame.
module board_sender
  import board_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic    start_i,  // only while not busy
    input  logic    slot_i,   // both hold while busy
    input  offset_t words_i,
    output logic    busy_o,

    output logic        read_o,
    output logic [15:0] address_o,
    input  logic        loaded_i,
    input  logic [15:0] word_i,

    output logic [7:0] data_o,
    output logic       valid_o,
    input  logic       ready_i
);

  typedef enum logic [2:0] {
    Idle,
    Open,
    Choose,
    Load,
    Digest,
    Send,
    Close
  } state_e;

  state_e state_q;
  logic [OffsetBits:0] position_q;  // in bytes; its low bits go on to count the CRC's
  logic [31:0] crc_q;
  logic [7:0] byte_q;
  logic in_crc_q, escaping_q, escaped_q;

  assign busy_o = state_q != Idle;
  assign read_o = state_q == Load && !loaded_i;
  assign address_o = reply_address(slot_i, position_q[OffsetBits:1]);
  assign valid_o = state_q == Open || state_q == Send || state_q == Close;
  assign data_o = state_q != Send ? Flag : escaping_q ? Escape : escaped_q ? byte_q ^ EscapeMask : byte_q;

  always_ff @(posedge clk_i) begin
    case (state_q)
      Idle: begin
        {crc_q, position_q, in_crc_q} <= {32'hffffffff, (OffsetBits + 2)'(0)};
        if (start_i) state_q <= Open;
      end
      Open: if (ready_i) state_q <= Choose;
      Choose: begin
        byte_q <= ~crc_q[7:0];
        if (in_crc_q && position_q[2]) state_q <= Close;
        else if (in_crc_q) state_q <= Digest;
        else if (position_q[OffsetBits:1] == words_i) {position_q, in_crc_q} <= (OffsetBits + 2)'(1);
        else state_q <= Load;
      end
      Load: begin
        byte_q <= position_q[0] ? word_i[15:8] : word_i[7:0];
        if (loaded_i) state_q <= Digest;
      end
      Digest: begin
        // Fed its own low byte, the CRC only shifts.
        crc_q      <= crc_after(crc_q, in_crc_q ? crc_q[7:0] : byte_q);
        position_q <= position_q + 1'b1;
        escaping_q <= byte_q == Flag || byte_q == Escape;
        escaped_q  <= 1'b0;
        state_q    <= Send;
      end
      Send: begin
        if (ready_i) {escaping_q, escaped_q} <= 2'b01;
        if (ready_i && !escaping_q) state_q <= Choose;
      end
      default: if (ready_i) state_q <= Idle;
    endcase
    if (!rst_ni) state_q <= Idle;
  end

endmodule
