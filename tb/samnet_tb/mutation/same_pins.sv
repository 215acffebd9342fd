// The original core and a mutant, from the same power-up state and under the same host, which may do anything
// that AXI allows. No host can tell them apart if their handshakes and their valid payloads always agree.
module same_pins
  import samnet_pkg::*;
(
    input logic                   clk_i, rst_ni,
    input logic [   BeatBits-1:0] s_axis_tdata,
    input logic                   s_axis_tlast, s_axis_tvalid, m_axis_tready,
    input logic [AddressBits-1:0] s_axil_awaddr, s_axil_araddr,
    input logic [           31:0] s_axil_wdata,
    input logic [            3:0] s_axil_wstrb,
    input logic                   s_axil_awvalid, s_axil_wvalid, s_axil_bready,
    input logic                   s_axil_arvalid, s_axil_rready
);

  for (genvar n = 0; n < 2; n++) begin : core
    logic [BeatBits-1:0] m_axis_tdata;
    logic [31:0] s_axil_rdata;
    logic [1:0] s_axil_bresp, s_axil_rresp;
    logic s_axis_tready, m_axis_tlast, m_axis_tvalid;
    logic s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
    logic [59:0] seen;

    if (n == 0) original u_core (.*);
    else mutated u_core (.*);

    assign seen = {
      {s_axis_tready, s_axil_awready, s_axil_wready, s_axil_arready},
      m_axis_tvalid ? {1'b1, m_axis_tlast, m_axis_tdata} : 18'd0,
      s_axil_bvalid ? {1'b1, s_axil_bresp} : 3'd0,
      s_axil_rvalid ? {1'b1, s_axil_rresp, s_axil_rdata} : 35'd0
    };
  end

  formal_channel #(BeatBits + 1, 0) samples (
      clk_i, rst_ni, s_axis_tvalid, core[0].s_axis_tready, {s_axis_tlast, s_axis_tdata},
  );
  formal_channel #(AddressBits, 0) write_address (
      clk_i, rst_ni, s_axil_awvalid, core[0].s_axil_awready, s_axil_awaddr,
  );
  formal_channel #(36, 0) write_data (
      clk_i, rst_ni, s_axil_wvalid, core[0].s_axil_wready, {s_axil_wstrb, s_axil_wdata},
  );
  formal_channel #(AddressBits, 0) read_address (
      clk_i, rst_ni, s_axil_arvalid, core[0].s_axil_arready, s_axil_araddr,
  );

  logic powered_q = 1'b0;

  always_ff @(posedge clk_i) powered_q <= 1'b1;

  always_comb begin
    assume (powered_q || !rst_ni);
    if (rst_ni) same : assert (core[0].seen == core[1].seen);
  end

endmodule
