// Eight data bits and no parity.
module board_uart_tx #(
    parameter int ClocksPerBit = 8
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic [7:0] data_i,
    input  logic       valid_i,
    output logic       ready_o,
    output logic       tx_o
);

  localparam int TimerBits = $clog2(ClocksPerBit);

  logic [TimerBits-1:0] timer_q;
  logic [8:0] shift_q;  // zeros follow the stop bit

  // Bytes start only on the timer's beat, so each stop bit gets its whole time.
  assign ready_o = timer_q == '0 && shift_q == '0;

  always_ff @(posedge clk_i) begin
    timer_q <= timer_q == '0 ? TimerBits'(ClocksPerBit - 1) : timer_q - 1'b1;
    if (ready_o && valid_i) {shift_q, tx_o} <= {1'b1, data_i, 1'b0};
    else if (timer_q == '0 && shift_q != '0) {shift_q, tx_o} <= {1'b0, shift_q};
    if (!rst_ni) {timer_q, shift_q, tx_o} <= {TimerBits'(0), 9'd0, 1'b1};
  end

endmodule
