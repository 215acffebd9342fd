// Checks each frame, and stores the one request whose turn it is.
//
// A frame's first byte is its sequence number, whose lowest bit names its slot. Only the first number
// after reset has its top bit clear, so a board that was reset accepts nothing from a running host.
module board_receiver
  import board_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic [7:0] data_i,
    input logic       valid_i,

    input  logic [1:0] pending_i,   // slots whose request has not finished
    output logic       slot_o,
    output logic       accepted_o,  // pulses: a sound frame in its turn,
    output logic       repeated_o,  // or out of it

    output logic [ 1:0] write_o,    // a bit for each byte of the word
    output logic [15:0] address_o,
    output logic [ 7:0] data_o
);

  logic [7:0] expected_q;
  logic [31:0] crc_q;
  logic [OffsetBits:0] position_q;  // wraps, so no frame can leave its slot
  logic escaped_q, first_q, in_turn, in_turn_q, decoded_q, storing_q, ended_q, sound_q;

  assign write_o = {storing_q && position_q[0], storing_q && !position_q[0]};
  assign address_o = request_address(slot_o, position_q[OffsetBits:1]);
  assign accepted_o = ended_q && sound_q && in_turn_q;
  assign repeated_o = ended_q && sound_q && !in_turn_q;
  assign in_turn = first_q ? data_o == expected_q && !pending_i[expected_q[0]] : in_turn_q;

  always_ff @(posedge clk_i) begin
    decoded_q <= valid_i && data_i != Flag && data_i != Escape;
    ended_q   <= valid_i && data_i == Flag;
    sound_q   <= crc_q == CrcResidue;
    storing_q <= decoded_q && in_turn;
    if (valid_i) begin
      data_o    <= escaped_q ? data_i ^ EscapeMask : data_i;
      escaped_q <= data_i == Escape;
    end
    if (decoded_q) begin
      crc_q     <= crc_after(crc_q, data_o);
      first_q   <= 1'b0;
      in_turn_q <= in_turn;
      if (first_q) slot_o <= data_o[0];
    end
    if (storing_q) position_q <= position_q + 1'b1;
    if (accepted_o) expected_q <= {1'b1, expected_q[6:0] + 1'b1};
    if (ended_q || !rst_ni) {crc_q, position_q, first_q} <= {32'hffffffff, (OffsetBits + 1)'(0), 1'b1};
    if (!rst_ni) {expected_q, escaped_q, decoded_q, storing_q, ended_q} <= {FirstNumber, 4'd0};
  end

endmodule
