// The iCEBreaker's top level. Its UART runs at 3 Mbaud whatever the clock.
module icebreaker #(
    parameter int Mhz         = 24,  // a multiple of 3, from 18 to 33
    parameter int Store       = 1,   // these five are samnet_board's
    parameter int Packed      = 0,
    parameter int Frames      = 0,
    parameter int RequestBits = 10,
    parameter int ReplyBits   = 10
) (
    input  logic oscillator_i,  // 12 MHz
    input  logic button_ni,     // resets; the weights keep their values
    input  logic rx_i,
    output logic tx_o,
    output logic green_no,      // lit out of reset
    output logic red_no         // lit while a request runs
);

  logic clk, locked, busy;

  // The output is 12 MHz · (DIVF + 1) / 2^DIVQ.
  SB_PLL40_PAD #(
      .FEEDBACK_PATH("SIMPLE"),
      .DIVR         (4'd0),
      .DIVF         (7'(Mhz * 32 / 12 - 1)),
      .DIVQ         (3'd5),
      .FILTER_RANGE (3'd1)
  ) u_pll (
      .PACKAGEPIN  (oscillator_i),
      .RESETB      (1'b1),
      .BYPASS      (1'b0),
      .PLLOUTGLOBAL(clk),
      .LOCK        (locked)
  );

  // Synchronises the button and the lock. An iCE40's flip-flops power up as zeros.
  logic [2:0] running_q;

  initial running_q = '0;

  always @(posedge clk) running_q <= {running_q[1:0], locked && button_ni};

  samnet_board #(
      .ClocksPerBit(Mhz / 3),
      .Store       (Store),
      .Packed      (Packed),
      .Frames      (Frames),
      .RequestBits (RequestBits),
      .ReplyBits   (ReplyBits)
  ) u_board (
      .clk_i (clk),
      .rst_ni(running_q[2]),
      .rx_i,
      .tx_o,
      .busy_o(busy)
  );

  assign green_no = !running_q[2];
  assign red_no   = !busy;

endmodule
