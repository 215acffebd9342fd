// A mutant under a host that may do anything that AXI allows. The inputs are the host's wishes, which a channel
// ignores while it is stalled. seen_o is all that the host can learn: the handshakes and the valid payloads.
module any_host
  import samnet_pkg::*;
(
    input  logic                   clk_i,
    input  logic [           15:0] mutant,
    input  logic                   reset,
    input  logic [   BeatBits-1:0] code,
    input  logic [AddressBits-1:0] write_address, read_address,
    input  logic [           31:0] data,
    input  logic [            3:0] strobes,
    input  logic                   last, sends, offers_address, offers_data, reads,
    input  logic                   m_axis_tready, s_axil_bready, s_axil_rready,
    output logic [           59:0] seen_o
);

  logic [BeatBits-1:0] s_axis_tdata, m_axis_tdata;
  logic [AddressBits-1:0] s_axil_awaddr, s_axil_araddr;
  logic [31:0] s_axil_wdata, s_axil_rdata;
  logic [3:0] s_axil_wstrb;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic s_axis_tlast, s_axis_tvalid, s_axis_tready, m_axis_tlast, m_axis_tvalid;
  logic s_axil_awvalid, s_axil_awready, s_axil_wvalid, s_axil_wready, s_axil_bvalid;
  logic s_axil_arvalid, s_axil_arready, s_axil_rvalid;
  logic rst_ni, powered_q = 1'b0;

  always_ff @(posedge clk_i) powered_q <= 1'b1;

  assign rst_ni = powered_q && !reset;

  mutants u_core (.*);

  host_channel #(BeatBits + 1) samples (
      clk_i, rst_ni, sends, {last, code}, s_axis_tready, s_axis_tvalid, {s_axis_tlast, s_axis_tdata}
  );
  host_channel #(AddressBits) write_addresses (
      clk_i, rst_ni, offers_address, write_address, s_axil_awready, s_axil_awvalid, s_axil_awaddr
  );
  host_channel #(36) write_data (
      clk_i, rst_ni, offers_data, {strobes, data}, s_axil_wready, s_axil_wvalid, {s_axil_wstrb, s_axil_wdata}
  );
  host_channel #(AddressBits) read_addresses (
      clk_i, rst_ni, reads, read_address, s_axil_arready, s_axil_arvalid, s_axil_araddr
  );

  assign seen_o = !rst_ni ? '0 : {
    {s_axis_tready, s_axil_awready, s_axil_wready, s_axil_arready},
    m_axis_tvalid ? {1'b1, m_axis_tlast, m_axis_tdata} : 18'd0,
    s_axil_bvalid ? {1'b1, s_axil_bresp} : 3'd0,
    s_axil_rvalid ? {1'b1, s_axil_rresp, s_axil_rdata} : 35'd0
  };

endmodule

// Can do all that formal_channel.sv assumes of a host, and nothing else.
module host_channel #(
    parameter int Bits = 1
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    input  logic            offer_i,
    input  logic [Bits-1:0] wish_i,
    input  logic            ready_i,
    output logic            valid_o,
    output logic [Bits-1:0] payload_o
);

  logic stalled_q = 1'b0, was_reset_q = 1'b0;
  logic [Bits-1:0] payload_q = '0;

  assign {valid_o, payload_o} = rst_ni && stalled_q ? {1'b1, payload_q} : {offer_i && !was_reset_q, wish_i};

  always_ff @(posedge clk_i) begin
    {stalled_q, was_reset_q, payload_q} <= {rst_ni && valid_o && !ready_i, !rst_ni, payload_o};
  end

endmodule
