// The core as `samnet export --bus` builds it: behind a bus port and the mailbox. The bench takes this in
// place of samnet_core if SAMNET_MAILBOX is defined. SAMNET_PORT names the port's module.
module samnet_peripheral
  import samnet_pkg::*;
#(
    parameter  int     Inputs        = 1,
    parameter  int     Hidden1       = 1,
    parameter  int     Hidden2       = 0,
    parameter  int     Hidden3       = 0,
    parameter  int     Outputs       = 1,
    parameter  int     InputNc       = 1,
    parameter  int     OutputNc      = 1,
    parameter  int     Tc            = 1,
    parameter  int     Settle        = 1,
    parameter  int     Frames        = 0,
    parameter  int     FracBits      = 16,
    parameter  int     WeightBits    = 18,
    parameter  int     PotentialBits = 24,
    parameter  int     Lanes         = 1,
    parameter  int     Circuits      = 1,
    parameter  int     SinglePort    = 0,
    localparam sizes_t Sizes = sizes_of(Inputs * InputNc, Hidden1, Hidden2, Hidden3, Outputs * OutputNc),
    localparam int     Channels      = trace_channels(Sizes, layers_of(Hidden2, Hidden3), Lanes)
) (
    input  logic                   clk_i, rst_ni,
    input  logic [   BeatBits-1:0] s_axis_tdata,
    input  logic                   s_axis_tlast, s_axis_tvalid, m_axis_tready,
    input  logic [AddressBits-1:0] s_axil_awaddr, s_axil_araddr,
    input  logic [           31:0] s_axil_wdata,
    input  logic [            3:0] s_axil_wstrb,
    input  logic                   s_axil_awvalid, s_axil_wvalid, s_axil_bready,
    input  logic                   s_axil_arvalid, s_axil_rready,
    output logic [   BeatBits-1:0] m_axis_tdata,
    output logic                   m_axis_tlast, m_axis_tvalid, s_axis_tready,
    output logic [           31:0] s_axil_rdata,
    output logic [            1:0] s_axil_bresp, s_axil_rresp,
    output logic                   s_axil_awready, s_axil_wready, s_axil_bvalid,
    output logic                   s_axil_arready, s_axil_rvalid,
    output trace_t                 trace_o[Channels],
    output logic                   trace_begins_o, trace_ends_o,
    output logic                   irq_o,
    output logic [           32:0] answer_o  // {refused, data} of the latest access, which its response must repeat
);

  logic open, access, write, done, refused, core_open, core_access, core_done, core_refused;
  logic [AddressBits-1:0] address;
  logic [31:0] write_data, read_data, core_read_data;
  logic [3:0] write_strobes;
  logic [BeatBits-1:0] sample;
  logic sample_last, sample_valid, sample_ready, result_valid, result_ready;

  always_ff @(posedge clk_i) if (access && done) answer_o <= {refused, write ? 32'd0 : read_data};

  `SAMNET_PORT u_port (
      .clk_i,
      .rst_ni,
      .awaddr_i       (s_axil_awaddr),
      .awvalid_i      (s_axil_awvalid),
      .awready_o      (s_axil_awready),
      .wdata_i        (s_axil_wdata),
      .wstrb_i        (s_axil_wstrb),
      .wvalid_i       (s_axil_wvalid),
      .wready_o       (s_axil_wready),
      .bresp_o        (s_axil_bresp),
      .bvalid_o       (s_axil_bvalid),
      .bready_i       (s_axil_bready),
      .araddr_i       (s_axil_araddr),
      .arvalid_i      (s_axil_arvalid),
      .arready_o      (s_axil_arready),
      .rdata_o        (s_axil_rdata),
      .rresp_o        (s_axil_rresp),
      .rvalid_o       (s_axil_rvalid),
      .rready_i       (s_axil_rready),
      .open_o         (open),
      .access_o       (access),
      .write_o        (write),
      .address_o      (address),
      .write_data_o   (write_data),
      .write_strobes_o(write_strobes),
      .done_i         (done),
      .refused_i      (refused),
      .data_i         (read_data)
  );

  samnet_mailbox u_mailbox (
      .open_i             (open),
      .access_i           (access),
      .write_i            (write),
      .address_i          (address),
      .write_data_i       (write_data[BeatBits:0]),
      .write_strobes_i    (write_strobes),
      .done_o             (done),
      .refused_o          (refused),
      .read_data_o        (read_data),
      .sample_i           (s_axis_tdata),
      .sample_last_i      (s_axis_tlast),
      .sample_valid_i     (s_axis_tvalid),
      .sample_ready_o     (s_axis_tready),
      .result_valid_o     (m_axis_tvalid),
      .result_ready_i     (m_axis_tready),
      .core_open_o        (core_open),
      .core_access_o      (core_access),
      .core_done_i        (core_done),
      .core_refused_i     (core_refused),
      .core_read_data_i   (core_read_data),
      .core_sample_o      (sample),
      .core_sample_last_o (sample_last),
      .core_sample_valid_o(sample_valid),
      .core_sample_ready_i(sample_ready),
      .core_result_i      (m_axis_tdata),
      .core_result_last_i (m_axis_tlast),
      .core_result_valid_i(result_valid),
      .core_result_ready_o(result_ready),
      .*
  );

  samnet_native #(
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
  ) u_native (
      .s_axis_tdata   (sample),
      .s_axis_tlast   (sample_last),
      .s_axis_tvalid  (sample_valid),
      .s_axis_tready  (sample_ready),
      .m_axis_tvalid  (result_valid),
      .m_axis_tready  (result_ready),
      .open_i         (core_open),
      .access_i       (core_access),
      .write_i        (write),
      .address_i      (address),
      .write_data_i   (write_data),
      .write_strobes_i(write_strobes),
      .done_o         (core_done),
      .refused_o      (core_refused),
      .read_data_o    (core_read_data),
      .*
  );

endmodule
