// The link's constants. docs/board.md describes the protocol, and samnet/host/link.py is its other end.
package board_pkg;

  localparam logic [7:0] Flag = 8'h7e;  // between frames
  localparam logic [7:0] Escape = 8'h7d;  // the next byte has EscapeMask flipped
  localparam logic [7:0] EscapeMask = 8'h20;
  localparam logic [31:0] CrcResidue = 32'hdebb20e3;  // after a whole frame and its own CRC
  localparam logic [7:0] FirstNumber = 8'h02;  // not 0, as four zero bytes make a sound frame

  localparam int OffsetBits = 10;  // of a word in a request or a reply

  typedef logic [OffsetBits-1:0] offset_t;

  // The memory starts with the two slots' requests and replies. The rest is the sample store.
  function automatic logic [15:0] request_address(logic slot, offset_t offset);
    return 16'({1'b0, slot, offset});
  endfunction

  function automatic logic [15:0] reply_address(logic slot, offset_t offset);
    return 16'({1'b1, slot, offset});
  endfunction

  // CRC-32 as in zlib, without its inversions.
  function automatic logic [31:0] crc_after(logic [31:0] crc, logic [7:0] data);
    logic [31:0] next;
    next = crc ^ 32'(data);
    for (int n = 0; n < 8; n++) next = (next >> 1) ^ ({32{next[0]}} & 32'hedb88320);
    return next;
  endfunction

endpackage
