// Gives the netlist that holds every mutant the name and the ports of the core, so that the bench can use it.
module samnet_core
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
    output logic                   trace_begins_o, trace_ends_o
);

  logic [15:0] mutant = '0, chosen[1];

  // After time 0, when forks.py has forked and moved to the mutant's folder.
  initial begin
    #1 $readmemh("mutant.hex", chosen);
    mutant = chosen[0];
  end

  // Yosys has packed the trace port, with channel 0 highest.
  trace_t [0:Channels-1] packed_trace;

  for (genvar channel = 0; channel < Channels; channel++) begin : gen_channel
    assign trace_o[channel] = packed_trace[channel];
  end

  // The counters' registers are outside the netlist, where directed_tests.py can set them.
  logic [31:0] counter0_D, counter1_D, counter2_D, counter3_D, counter0_Q, counter1_Q, counter2_Q, counter3_Q;
  logic counter0_CLK, counter1_CLK, counter2_CLK, counter3_CLK;
  logic [3:0][31:0] counts_d, counts_q;

  assign counts_d = {counter3_D, counter2_D, counter1_D, counter0_D};
  assign {counter3_Q, counter2_Q, counter1_Q, counter0_Q} = counts_q;

  if (1) begin : u_native
    for (genvar n = 0; n < 4; n++) begin : gen_counter
      samnet_counter u_counter (.clk_i, .count_i(counts_d[n]), .count_o(counts_q[n]));
    end
  end

  mutants u_mutants (.trace_o(packed_trace), .*);

endmodule

module samnet_counter (
    input  logic        clk_i,
    input  logic [31:0] count_i,
    output logic [31:0] count_o
);
  always_ff @(posedge clk_i) count_o <= count_i;
endmodule
