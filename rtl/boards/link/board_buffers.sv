// The two slots alone, in block RAM, for a core whose weights take the single-port RAMs.
// It has board_memory's ports and addresses, and drops the offset bits that its smaller slots lack.
module board_buffers
  import board_pkg::*;
#(
    parameter int RequestBits = 8,  // of an offset in a slot
    parameter int ReplyBits   = 8   // at most RequestBits
) (
    input  logic        clk_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  logic [15:0] address_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic [ 1:0] write_i,    // a bit for each byte
    input  logic [15:0] data_i,
    output logic [15:0] data_o      // a clock after its address
);

  logic [15:0] words[(2<<RequestBits)+(2<<ReplyBits)];
  logic [RequestBits+1:0] address;
  logic is_reply, slot;

  assign {is_reply, slot} = address_i[OffsetBits+:2];
  assign address = is_reply ? {1'b1, (RequestBits + 1)'({slot, address_i[ReplyBits-1:0]})}
                            : {1'b0, slot, address_i[RequestBits-1:0]};

  always_ff @(posedge clk_i) begin
    if (write_i[0]) words[address][7:0] <= data_i[7:0];
    if (write_i[1]) words[address][15:8] <= data_i[15:8];
    if (write_i == '0) data_o <= words[address];
  end

endmodule
