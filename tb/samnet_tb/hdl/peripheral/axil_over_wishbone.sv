// Has the ports of samnet_axil_port, and makes each AXI4-Lite transfer one cycle on the Wishbone port.
// The bench's agents and monitor then serve both buses.
module axil_over_wishbone
  import samnet_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic [AddressBits-1:0] awaddr_i,
    input  logic                   awvalid_i,
    output logic                   awready_o,
    input  logic [           31:0] wdata_i,
    input  logic [            3:0] wstrb_i,
    input  logic                   wvalid_i,
    output logic                   wready_o,
    output logic [            1:0] bresp_o,
    output logic                   bvalid_o,
    input  logic                   bready_i,
    input  logic [AddressBits-1:0] araddr_i,
    input  logic                   arvalid_i,
    output logic                   arready_o,
    output logic [           31:0] rdata_o,
    output logic [            1:0] rresp_o,
    output logic                   rvalid_o,
    input  logic                   rready_i,

    output logic                   open_o,
    output logic                   access_o,
    output logic                   write_o,
    output logic [AddressBits-1:0] address_o,
    output logic [           31:0] write_data_o,
    output logic [            3:0] write_strobes_o,
    input  logic                   done_i,
    input  logic                   refused_i,
    input  logic [           31:0] data_i
);

  logic cycle_q, writes_q, begins, writes, ack, err;
  logic [31:0] data;

  assign begins = !cycle_q && !bvalid_o && !rvalid_o && ((awvalid_i && wvalid_i) || arvalid_i);
  assign writes = begins ? awvalid_i && wvalid_i && !(arvalid_i && writes_q) : writes_q;
  assign awready_o = (ack || err) && writes_q;
  assign wready_o = awready_o;
  assign arready_o = (ack || err) && !writes_q;
  assign rresp_o = bresp_o;

  always_ff @(posedge clk_i) begin
    if (begins) {cycle_q, writes_q} <= {1'b1, writes};
    if (bready_i) bvalid_o <= 1'b0;
    if (rready_i) rvalid_o <= 1'b0;
    if (ack || err) {cycle_q, bvalid_o, rvalid_o, bresp_o, rdata_o} <= {1'b0, writes_q, !writes_q, err, 1'b0, data};
    if (!rst_ni) {cycle_q, writes_q, bvalid_o, rvalid_o} <= '0;
  end

  samnet_wishbone_port u_wishbone (
      .cyc_i(begins || cycle_q),
      .stb_i(begins || cycle_q),
      .we_i (writes),
      .adr_i(writes ? awaddr_i : araddr_i),
      .sel_i(wstrb_i),
      .dat_i(wdata_i),
      .dat_o(data),
      .ack_o(ack),
      .err_o(err),
      .*
  );

endmodule
