// Eight data bits and no parity. A missing stop bit is left for the frame's CRC to find.
module board_uart_rx #(
    parameter int ClocksPerBit = 8
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       rx_i,     // asynchronous
    output logic [7:0] data_o,
    output logic       valid_o   // one pulse
);

  localparam int TimerBits = $clog2(ClocksPerBit);

  logic [2:0] line_q;  // two to synchronise, and one to find the edge
  logic [TimerBits-1:0] timer_q;
  logic [8:0] shift_q;  // ones, until the start bit has come through
  logic busy_q;

  always_ff @(posedge clk_i) begin
    line_q  <= {line_q[1:0], rx_i};
    valid_o <= 1'b0;
    timer_q <= timer_q - 1'b1;
    if (!busy_q) begin
      busy_q  <= line_q[2] && !line_q[1];
      timer_q <= TimerBits'((ClocksPerBit - 1) / 2 - 1);
      shift_q <= '1;
    end else if (!shift_q[0]) begin
      busy_q <= 1'b0;
    end else if (timer_q == '0) begin
      timer_q <= TimerBits'(ClocksPerBit - 1);
      shift_q <= {line_q[1], shift_q[8:1]};
      valid_o <= !shift_q[1];
      // A start bit that does not last was a glitch.
      if (line_q[1] && shift_q == '1) busy_q <= 1'b0;
    end
    if (!rst_ni) {line_q, busy_q, valid_o} <= '0;
  end

  assign data_o = shift_q[8:1];

endmodule
