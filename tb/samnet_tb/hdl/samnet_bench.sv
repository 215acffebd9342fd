// The core, its clock and its checkers. The clock runs in HDL so that Python can sleep through a sample.
//
// Simulators disagree on what Python sees at the edge of an HDL clock. So the agents use the core's falling
// edge, when nothing moves, and what they drive reaches the core through a register. An agent then samples
// exactly the values that the core samples half a clock later.
module samnet_bench
  import samnet_pkg::*;
  import samnet_bench_pkg::*;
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
    parameter int Frames        = 0,
    parameter int FracBits      = 16,
    parameter int WeightBits    = 18,
    parameter int PotentialBits = 24,
    parameter int Lanes         = 10,
    parameter int Circuits      = 1,
    parameter int SinglePort    = 0,
    parameter int Probed        = 1    // 0 for a core that has no trace port, such as a netlist
);

  localparam int Layers = layers_of(Hidden2, Hidden3);
  localparam sizes_t Sizes = sizes_of(Inputs * InputNc, Hidden1, Hidden2, Hidden3, Outputs * OutputNc);

  logic core_clk = 1'b0;
  logic clk = 1'b1;  // the agents'
  logic hurried = 1'b0;  // the flow's main loop for Verilator is driving core_clk

  always begin
    #5 {core_clk, clk} = {!core_clk, core_clk};
    if (hurried) @(negedge hurried) clk = !core_clk;
  end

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

  logic result_valid, write_answered, read_answered;

  // From the trace monitor
  logic ran;
  logic [63:0] signature;
  logic dump_record = 1'b0;

  // While the player plays, the agents see no answers, and Verilator wakes Python only for its timers.
  logic script = 1'b0;
  logic unattended;
  int answered;

  assign {m_axis_tvalid, s_axil_bvalid, s_axil_rvalid} =
      unattended ? '0 : {result_valid, write_answered, read_answered};

  samnet_player #(.Outputs(Outputs), .Frames(Frames), .Probed(Probed)) u_player (
      .clk_i         (core_clk),
      .agents_i      ({
        rst_n, s_axis_tdata, s_axis_tlast, s_axis_tvalid, m_axis_tready, s_axil_awaddr, s_axil_araddr,
        s_axil_wdata, s_axil_wstrb, s_axil_awvalid, s_axil_wvalid, s_axil_bready, s_axil_arvalid,
        s_axil_rready
      }),
      .pins_o        (),
      .script_i      (script),
      .playing_o     (unattended),
      .answered_o    (answered),
      .sample_ready_i(s_axis_tready),
      .result_valid_i(result_valid),
      .result_last_i (m_axis_tlast),
      .result_i      (m_axis_tdata),
      .awready_i     (s_axil_awready),
      .wready_i      (s_axil_wready),
      .bvalid_i      (write_answered),
      .bresp_i       (s_axil_bresp),
      .arready_i     (s_axil_arready),
      .rvalid_i      (read_answered),
      .rresp_i       (s_axil_rresp),
      .rdata_i       (s_axil_rdata),
      .ran_i         (ran),
      .signature_i   (signature)
  );

  // The macro's value is the number of the bus in bench.BUSES.
`ifdef SAMNET_MAILBOX
  localparam int Mailbox = `SAMNET_MAILBOX;

  logic irq, irq_q = 1'b0, irq_changes;
  logic [32:0] answer;

  always @(posedge core_clk) irq_q <= irq && u_player.pins_o.rst_n;

  assign irq_changes = irq !== irq_q;

  samnet_peripheral #(
`else
  localparam int Mailbox = 0;
  localparam logic irq_changes = 1'b0;

  samnet_core #(
`endif
      .Inputs       (Inputs),
      .Hidden1      (Hidden1),
      .Hidden2      (Hidden2),
      .Hidden3      (Hidden3),
      .Outputs      (Outputs),
      .InputNc      (InputNc),
      .OutputNc     (OutputNc),
      .Tc           (Tc),
      .Settle       (Settle),
      .Frames       (Frames),
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .Lanes        (Lanes),
      .Circuits     (Circuits),
      .SinglePort   (SinglePort)
  ) u_core (
      .clk_i         (core_clk),
      .rst_ni        (u_player.pins_o.rst_n),
      .s_axis_tdata  (u_player.pins_o.tdata),
      .s_axis_tlast  (u_player.pins_o.tlast),
      .s_axis_tvalid (u_player.pins_o.tvalid),
      .m_axis_tready (u_player.pins_o.tready),
      .s_axil_awaddr (u_player.pins_o.awaddr),
      .s_axil_awvalid(u_player.pins_o.awvalid),
      .s_axil_wdata  (u_player.pins_o.wdata),
      .s_axil_wstrb  (u_player.pins_o.wstrb),
      .s_axil_wvalid (u_player.pins_o.wvalid),
      .s_axil_bready (u_player.pins_o.bready),
      .s_axil_araddr (u_player.pins_o.araddr),
      .s_axil_arvalid(u_player.pins_o.arvalid),
      .s_axil_rready (u_player.pins_o.rready),
      .m_axis_tvalid (result_valid),
      .s_axil_bvalid (write_answered),
      .s_axil_rvalid (read_answered),
`ifdef SAMNET_MAILBOX
      .irq_o         (irq),
      .answer_o      (answer),
`endif
`ifdef SAMNET_TRACE
      // These are read by name below. A signal of this module is open to Python, which makes it slow.
      .trace_o       (),
      .trace_begins_o(),
      .trace_ends_o  (),
`endif
      .*
  );

  samnet_channel_rules #(.Name("result"), .Bits(BeatBits + 1)) u_result_rules (
      core_clk, u_player.pins_o.rst_n, result_valid, u_player.pins_o.tready, {m_axis_tlast, m_axis_tdata}
  );
  samnet_channel_rules #(.Name("write response"), .Bits(2)) u_write_rules (
      core_clk, u_player.pins_o.rst_n, write_answered, u_player.pins_o.bready, s_axil_bresp
  );
  samnet_channel_rules #(.Name("read response"), .Bits(34)) u_read_rules (
      core_clk, u_player.pins_o.rst_n, read_answered, u_player.pins_o.rready, {s_axil_rresp, s_axil_rdata}
  );

  logic [3:0] readies;

  assign readies = {s_axis_tready, s_axil_awready, s_axil_wready, s_axil_arready};

  always @(posedge core_clk) begin
    if (u_player.pins_o.rst_n && $isunknown(readies)) $fatal(1, "X or Z on a ready signal: %b", readies);
  end

  // A write that was on offer at the last edge, and not acknowledged. A reset now may or may not stop it.
  logic write_waited = 1'b0;

  always @(posedge core_clk) begin
    write_waited <= u_player.pins_o.rst_n && u_player.pins_o.awvalid && u_player.pins_o.wvalid
                 && !s_axil_awready && !unattended;
  end

`ifdef SAMNET_TRACE
  localparam int Channels = trace_channels(Sizes, Layers, Lanes);

  if (Probed != 0) begin : gen_monitor
    samnet_trace_monitor #(
        .Sizes   (Sizes),
        .Layers  (Layers),
        .Steps   (Settle + Tc),
        .Frames  (Frames != 0),
        .Channels(Channels)
    ) u_monitor (
        .clk_i      (core_clk),
        .rst_ni     (u_player.pins_o.rst_n),
        .trace_i    (u_core.trace_o),
        .begins_i   (u_core.trace_begins_o),
        .ends_i     (u_core.trace_ends_o),
        .ran_o      (ran),
        .signature_o(signature),
        .dump_i     (dump_record)
    );
  end
`else
  if (Probed != 0) begin : gen_no_port
    $fatal(1, "samnet_bench: define the macros in bench.DEFINES, or set Probed to 0");
  end
`endif

  if (Probed == 0) begin : gen_no_monitor
    assign {ran, signature} = '0;
  end

  longint differed_at;  // in ns

  // The macro's value says whether single weights are shown.
`ifdef SAMNET_VIEW
  localparam int Viewed = 1;

  samnet_view #(
      .Sizes      (Sizes),
      .Layers     (Layers),
      .Channels   (Channels),
      .FracBits   (FracBits),
      .ShowWeights(`SAMNET_VIEW)
  ) view (
      .clk_i   (core_clk),
      .trace_i (u_core.trace_o),
      .begins_i(u_core.trace_begins_o),
      .ends_i  (u_core.trace_ends_o)
  );

  assign differed_at = view.differed_at;
`else
  localparam int Viewed = 0;

  assign differed_at = 0;
`endif

  // What happens at the coming edge, in the order of monitor.Activity. The monitor sleeps while it is zero.
  logic [9:0] activity;

  assign activity = !rst_n ? 10'd1 : {
    irq_changes,
    m_axis_tvalid && m_axis_tready,
    ran && !unattended,
    s_axis_tvalid && s_axis_tready,
    s_axil_rvalid && s_axil_rready,
    s_axil_bvalid && s_axil_bready,
    s_axil_arvalid && s_axil_arready,
    s_axil_wvalid && s_axil_wready,
    s_axil_awvalid && s_axil_awready,
    1'b0
  };

endmodule
