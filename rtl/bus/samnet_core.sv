// A spiking neural network that learns, with no multiplier. See docs/architecture.md.
//
// A packet of input codes runs inference. With target codes after them, the core also learns.
// Each packet is answered by one result packet.
module samnet_core
  import samnet_pkg::*;
#(
    parameter int Inputs        = 2,   // values, of InputNc neurons each
    parameter int Hidden1       = 40,  // neurons
    parameter int Hidden2       = 0,   // 0 leaves the layer out
    parameter int Hidden3       = 0,
    parameter int Outputs       = 1,   // values, of OutputNc neurons each
    parameter int InputNc       = 5,
    parameter int OutputNc      = 5,
    parameter int Tc            = 20,  // time steps in the code's window, and at the end of a sample
    parameter int Settle        = Tc,  // time steps before those
    parameter int Frames        = 0,   // 1 takes sequences, with a frame of inputs for each time step
    parameter int FracBits      = 16,
    parameter int WeightBits    = 18,
    parameter int PotentialBits = 24,
    parameter int Lanes         = 10,  // weights read in a clock; 0 builds every synapse
    parameter int Circuits      = 1,   // neurons run in a clock: 1, or 2 with an even number of lanes
    parameter int SinglePort    = 0,   // 1 keeps the weights in single-port RAM, which the host must load

    // To start as a trained network, with values from `samnet export`. Weights otherwise power up as zero.
    // The file names have no type because Icarus cannot pass a string parameter down.
    parameter setting_words_t ResetSettings     = DefaultSettings,
    parameter                 WeightsFile       = "",  // with lanes: the RAMs' contents, for $readmemh
    parameter                 ThresholdsFile    = "",
    parameter                 InitialParameters = 0    // without: WeightBits each, the host's first lowest
) (
    input logic clk_i,
    input logic rst_ni,  // synchronous; weights and thresholds keep their values

    // Samples
    input  logic [BeatBits-1:0] s_axis_tdata,
    input  logic                s_axis_tlast,
    input  logic                s_axis_tvalid,
    output logic                s_axis_tready,

    // Results
    output logic [BeatBits-1:0] m_axis_tdata,
    output logic                m_axis_tlast,
    output logic                m_axis_tvalid,
    input  logic                m_axis_tready,

    // Settings, counters, weights and thresholds
    input  logic [AddressBits-1:0] s_axil_awaddr,
    input  logic                   s_axil_awvalid,
    output logic                   s_axil_awready,
    input  logic [           31:0] s_axil_wdata,
    input  logic [            3:0] s_axil_wstrb,
    input  logic                   s_axil_wvalid,
    output logic                   s_axil_wready,
    output logic [            1:0] s_axil_bresp,
    output logic                   s_axil_bvalid,
    input  logic                   s_axil_bready,
    input  logic [AddressBits-1:0] s_axil_araddr,
    input  logic                   s_axil_arvalid,
    output logic                   s_axil_arready,
    output logic [           31:0] s_axil_rdata,
    output logic [            1:0] s_axil_rresp,
    output logic                   s_axil_rvalid,
    input  logic                   s_axil_rready
`ifdef SAMNET_TRACE
    ,
    output trace_t trace_o[trace_channels(
        sizes_of(Inputs * InputNc, Hidden1, Hidden2, Hidden3, Outputs * OutputNc),
        layers_of(Hidden2, Hidden3), Lanes)],
    output logic trace_begins_o,
    output logic trace_ends_o
`endif
);

  logic bus_open, access, write, access_done, refused;
  logic [AddressBits-1:0] address;
  logic [31:0] write_data, read_data;
  logic [3:0] write_strobes;

  samnet_axil_port u_axil (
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
      .open_o         (bus_open),
      .access_o       (access),
      .write_o        (write),
      .address_o      (address),
      .write_data_o   (write_data),
      .write_strobes_o(write_strobes),
      .done_i         (access_done),
      .refused_i      (refused),
      .data_i         (read_data)
  );

  samnet_native #(
      .Inputs           (Inputs),
      .Hidden1          (Hidden1),
      .Hidden2          (Hidden2),
      .Hidden3          (Hidden3),
      .Outputs          (Outputs),
      .InputNc          (InputNc),
      .OutputNc         (OutputNc),
      .Tc               (Tc),
      .Settle           (Settle),
      .Frames           (Frames),
      .FracBits         (FracBits),
      .WeightBits       (WeightBits),
      .PotentialBits    (PotentialBits),
      .Lanes            (Lanes),
      .Circuits         (Circuits),
      .SinglePort       (SinglePort),
      .ResetSettings    (ResetSettings),
      .WeightsFile      (WeightsFile),
      .ThresholdsFile   (ThresholdsFile),
      .InitialParameters(InitialParameters)
  ) u_native (
      .open_i         (bus_open),
      .access_i       (access),
      .write_i        (write),
      .address_i      (address),
      .write_data_i   (write_data),
      .write_strobes_i(write_strobes),
      .done_o         (access_done),
      .refused_o      (refused),
      .read_data_o    (read_data),
`ifndef SAMNET_TRACE
      /* verilator lint_off PINCONNECTEMPTY */
      .trace_o        (),
      .trace_begins_o (),
      .trace_ends_o   (),
      /* verilator lint_on PINCONNECTEMPTY */
`endif
      .*
  );

endmodule
