// Counts the periods in which an event happened, and stops at its largest value.
module samnet_counter #(
    parameter int Bits = 32
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    input  logic            event_i,
    input  logic            period_ends_i,  // an event in this clock still belongs to the period
    output logic [Bits-1:0] count_o
);

  logic [Bits:0] next;  // its carry shows the largest value, with no comparison
  logic seen_q, add_q;

  assign next = {1'b0, count_o} + 1'b1;

  always_ff @(posedge clk_i) begin
    seen_q <= (seen_q || event_i) && !period_ends_i;
    add_q  <= (seen_q || event_i) && period_ends_i;
    if (add_q && !next[Bits]) count_o <= next[Bits-1:0];
    if (!rst_ni) begin
      seen_q  <= 1'b0;
      add_q   <= 1'b0;
      count_o <= '0;
    end
  end

endmodule
