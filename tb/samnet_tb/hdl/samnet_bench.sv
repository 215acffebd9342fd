// The core, its clock and its checkers. The clock runs in HDL so that Python can sleep through a sample.
//
// Simulators disagree on what Python sees at the edge of an HDL clock. So the agents use the core's falling
// edge, when nothing moves, and what they drive reaches the core through a register. An agent then samples
// exactly the values that the core samples half a clock later.
module samnet_bench
  import samnet_pkg::*;
#(
    parameter int Inputs        = 2,
    parameter int Hidden1       = 40,
    parameter int Hidden2       = 0,
    parameter int Hidden3       = 0,
    parameter int Outputs       = 1,
    parameter int InputNc       = 5,
    parameter int OutputNc      = 5,
    parameter int Tc            = 20,
    parameter int Settle        = Tc,
    parameter int FracBits      = 16,
    parameter int WeightBits    = 18,
    parameter int PotentialBits = 24,
    parameter int Lanes         = 10,
    parameter int Probed        = 1    // 0 for a core whose inside cannot be seen, such as a netlist
);

  localparam int Layers = layers_of(Hidden2, Hidden3);
  localparam sizes_t Sizes = sizes_of(Inputs * InputNc, Hidden1, Hidden2, Hidden3, Outputs * OutputNc);

  logic core_clk = 1'b0;
  logic clk = 1'b1;  // the agents'

  always #5 {core_clk, clk} = {clk, core_clk};

  // Driven by the agents
  logic rst_n = 1'b0;
  logic [BeatBits-1:0] s_axis_tdata = '0;
  logic s_axis_tlast = 1'b0, s_axis_tvalid = 1'b0, m_axis_tready = 1'b0;
  logic [AddressBits-1:0] s_axil_awaddr = '0, s_axil_araddr = '0;
  logic [31:0] s_axil_wdata = '0;
  logic [3:0] s_axil_wstrb = '0;
  logic s_axil_awvalid = 1'b0, s_axil_wvalid = 1'b0, s_axil_bready = 1'b0;
  logic s_axil_arvalid = 1'b0, s_axil_rready = 1'b0;

  // Driven by the core
  logic [BeatBits-1:0] m_axis_tdata;
  logic s_axis_tready, m_axis_tlast, m_axis_tvalid;
  logic s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic [31:0] s_axil_rdata;

  struct packed {
    logic rst_n;
    logic [BeatBits-1:0] tdata;
    logic tlast, tvalid, tready;
    logic [AddressBits-1:0] awaddr, araddr;
    logic [31:0] wdata;
    logic [3:0] wstrb;
    logic awvalid, wvalid, bready, arvalid, rready;
  } pins = '0;

  always @(posedge core_clk) begin
    pins <= {
      rst_n, s_axis_tdata, s_axis_tlast, s_axis_tvalid, m_axis_tready, s_axil_awaddr, s_axil_araddr,
      s_axil_wdata, s_axil_wstrb, s_axil_awvalid, s_axil_wvalid, s_axil_bready, s_axil_arvalid, s_axil_rready
    };
  end

  samnet_core #(
      .Inputs       (Inputs),
      .Hidden1      (Hidden1),
      .Hidden2      (Hidden2),
      .Hidden3      (Hidden3),
      .Outputs      (Outputs),
      .InputNc      (InputNc),
      .OutputNc     (OutputNc),
      .Tc           (Tc),
      .Settle       (Settle),
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .Lanes        (Lanes)
  ) u_core (
      .clk_i         (core_clk),
      .rst_ni        (pins.rst_n),
      .s_axis_tdata  (pins.tdata),
      .s_axis_tlast  (pins.tlast),
      .s_axis_tvalid (pins.tvalid),
      .m_axis_tready (pins.tready),
      .s_axil_awaddr (pins.awaddr),
      .s_axil_awvalid(pins.awvalid),
      .s_axil_wdata  (pins.wdata),
      .s_axil_wstrb  (pins.wstrb),
      .s_axil_wvalid (pins.wvalid),
      .s_axil_bready (pins.bready),
      .s_axil_araddr (pins.araddr),
      .s_axil_arvalid(pins.arvalid),
      .s_axil_rready (pins.rready),
      .*
  );

  samnet_channel_rules #(.Name("result"), .Bits(BeatBits + 1)) u_result_rules (
      core_clk, pins.rst_n, m_axis_tvalid, pins.tready, {m_axis_tlast, m_axis_tdata}
  );
  samnet_channel_rules #(.Name("write response"), .Bits(2)) u_write_rules (
      core_clk, pins.rst_n, s_axil_bvalid, pins.bready, s_axil_bresp
  );
  samnet_channel_rules #(.Name("read response"), .Bits(34)) u_read_rules (
      core_clk, pins.rst_n, s_axil_rvalid, pins.rready, {s_axil_rresp, s_axil_rdata}
  );

  logic [3:0] readies;

  assign readies = {s_axis_tready, s_axil_awready, s_axil_wready, s_axil_arready};

  always @(posedge core_clk) begin
    if (pins.rst_n && $isunknown(readies)) $fatal(1, "X or Z on a ready signal: %b", readies);
  end

  // A write that was on offer at the last edge, and not acknowledged. A reset now may or may not stop it.
  logic write_waited = 1'b0;

  always @(posedge core_clk) write_waited <= pins.rst_n && pins.awvalid && pins.wvalid && !s_axil_awready;

  logic ran;
  logic [63:0] signature;
  logic dump_record = 1'b0;

  if (Probed != 0) begin : gen_probe
    samnet_probe #(.Sizes(Sizes), .Layers(Layers), .Steps(Settle + Tc), .Lanes(Lanes)) u_probe (
        .clk_i      (core_clk),
        .rst_ni     (pins.rst_n),
        .ran_o      (ran),
        .signature_o(signature),
        .dump_i     (dump_record)
    );
  end else begin : gen_no_probe
    assign {ran, signature} = '0;
  end

  longint differed_at;  // in ns

  // The macro's value says whether single weights are shown.
`ifdef SAMNET_VIEW
  localparam int Viewed = 1;

  samnet_view #(
      .Sizes      (Sizes),
      .Layers     (Layers),
      .Steps      (Settle + Tc),
      .FracBits   (FracBits),
      .ShowWeights(`SAMNET_VIEW)
  ) view (
      .clk_i  (core_clk),
      .start_i(u_core.start)
  );

  assign differed_at = view.differed_at;
`else
  localparam int Viewed = 0;

  assign differed_at = 0;
`endif

  // What happens at the coming edge, in the order of monitor.Activity. The monitor sleeps while it is zero.
  logic [8:0] activity;

  assign activity = !rst_n ? 9'd1 : {
    m_axis_tvalid && m_axis_tready,
    ran,
    s_axis_tvalid && s_axis_tready,
    s_axil_rvalid && s_axil_rready,
    s_axil_bvalid && s_axil_bready,
    s_axil_arvalid && s_axil_arready,
    s_axil_wvalid && s_axil_wready,
    s_axil_awvalid && s_axil_awready,
    1'b0
  };

endmodule
