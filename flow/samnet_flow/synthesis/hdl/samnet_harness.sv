// Brings the core down to three pins, so that it can be routed on a device with fewer pins than it has ports.
//
// One shift register drives every input and takes in every output. So all of the core's logic stays alive,
// and each path through a port starts or ends at a flip-flop and is timed.
module samnet_harness
  import samnet_pkg::*;
(
    input  logic clk_i,
    input  logic serial_i,
    output logic serial_o
);

  localparam int InputBits = BeatBits + 2 * AddressBits + 32 + 4 + 9;

  logic [BeatBits-1:0] s_axis_tdata, m_axis_tdata;
  logic [AddressBits-1:0] s_axil_awaddr, s_axil_araddr;
  logic [31:0] s_axil_wdata, s_axil_rdata;
  logic [3:0] s_axil_wstrb;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic rst_ni, s_axis_tlast, s_axis_tvalid, s_axis_tready, m_axis_tlast, m_axis_tvalid, m_axis_tready;
  logic s_axil_awvalid, s_axil_awready, s_axil_wvalid, s_axil_wready, s_axil_bvalid, s_axil_bready;
  logic s_axil_arvalid, s_axil_arready, s_axil_rvalid, s_axil_rready;
  logic [InputBits-1:0] shift_q, outputs;

  samnet_core u_core (.*);

  assign {
    s_axis_tdata, s_axis_tlast, s_axis_tvalid, m_axis_tready, rst_ni, s_axil_awvalid, s_axil_wvalid,
    s_axil_bready, s_axil_arvalid, s_axil_rready, s_axil_wstrb, s_axil_awaddr, s_axil_araddr, s_axil_wdata
  } = shift_q;

  assign outputs = {
    m_axis_tdata, m_axis_tlast, m_axis_tvalid, s_axis_tready, s_axil_awready, s_axil_wready, s_axil_bvalid,
    s_axil_arready, s_axil_rvalid, s_axil_bresp, s_axil_rresp, (2 * AddressBits + 1)'(0), s_axil_rdata
  };

  always_ff @(posedge clk_i) {serial_o, shift_q} <= {shift_q, serial_i} ^ {1'b0, outputs};

endmodule
