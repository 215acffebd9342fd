// The AXI rules for one channel that the core drives, checked at every clock without waking Python.
module samnet_channel_rules #(
    parameter     Name = "",
    parameter int Bits = 1
) (
    input logic            clk_i,
    input logic            rst_ni,
    input logic            valid_i,
    input logic            ready_i,
    input logic [Bits-1:0] payload_i
);

  logic stalled_q = 1'b0;
  logic [Bits-1:0] payload_q;

  always @(posedge clk_i) begin
    if (rst_ni && stalled_q && !(valid_i && payload_i == payload_q)) begin
      $fatal(1, "the %0s changed while stalled", Name);
    end
    stalled_q <= rst_ni && valid_i && !ready_i;
    payload_q <= payload_i;
  end

`ifndef VERILATOR  // which has no X or Z
  always @(posedge clk_i) begin
    if (rst_ni) begin
      #1;  // before an agent trips over it, with a message that names nothing
      if ($isunknown(valid_i) || $isunknown(ready_i)) $fatal(1, "X or Z on the %0s handshake", Name);
      if (valid_i && $isunknown(payload_i)) $fatal(1, "X or Z in the %0s: %b", Name, payload_i);
    end
  end
`endif

endmodule
