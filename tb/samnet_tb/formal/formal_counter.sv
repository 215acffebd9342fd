// A counter adds one for each period with an event, and stops at its largest value. It starts from any count,
// since no simulation or cover could count through 32 bits.
module formal_counter (
    input logic clk_i,
    input logic rst_ni,
    input logic event_i,
    input logic period_ends_i
);

  logic [31:0] count, count_q;
  logic [1:0] age_q = '0;
  logic known_q = 1'b0, seen_q, due_q, added_q, cleared_q;

  samnet_counter u_counter (.clk_i, .rst_ni, .event_i, .period_ends_i, .count_o(count));

  // The end of a period flushes whatever the counter powered up with.
  always_ff @(posedge clk_i) begin
    if (period_ends_i || !rst_ni) known_q <= 1'b1;
    age_q     <= {age_q[0], known_q};
    seen_q    <= rst_ni && (seen_q || event_i) && !period_ends_i;
    due_q     <= rst_ni && (seen_q || event_i) && period_ends_i;
    added_q   <= due_q;
    cleared_q <= !rst_ni;
    count_q   <= count;
  end

  always_comb begin
    if (age_q[1]) begin
      count_never_wraps : assert (count == (cleared_q ? '0 : count_q + 32'(added_q && count_q != '1)));
      stops_at_the_top : cover (!cleared_q && added_q && count_q == '1);
    end
  end

endmodule
