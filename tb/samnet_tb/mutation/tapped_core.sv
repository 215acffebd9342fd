// Lets hdl/samnet_probe.sv see into a mutated netlist. This file is read twice.
//
// For Yosys it is the core, with the signals that the probe watches brought out as taps. For the simulator it
// is a samnet_core that holds the resulting netlist, and puts each tap back under its old name.
`ifdef SYNTHESIS
`define TAP(index, name) assign taps[32*(index)+:32] = 32'(u_core.name);
module tapped_core
`else
`define TAP(index, name) assign name = $bits(name)'(taps[32*(index)+:32]);
module samnet_core
`endif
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
    parameter  int     FracBits      = 16,
    parameter  int     WeightBits    = 18,
    parameter  int     PotentialBits = 24,
    parameter  int     Lanes         = 1,
    localparam int     Layers        = layers_of(Hidden2, Hidden3),
    localparam sizes_t Sizes = sizes_of(Inputs * InputNc, Hidden1, Hidden2, Hidden3, Outputs * OutputNc),
    localparam int     Neurons       = neurons_below(Sizes, Layers + 1),
    localparam int     Parameters    = parameters_below(Sizes, Layers + 1),
    localparam int     Taps          = Lanes > 0 ? 17 + Lanes : 7 + Parameters + 2 * Neurons
) (
`ifdef SYNTHESIS
    output logic [32*Taps-1:0] taps,
`endif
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
    output logic                   s_axil_arready, s_axil_rvalid
);

`ifdef SYNTHESIS
  samnet_core #(
      .Inputs       (Inputs),
      .Hidden1      (Hidden1),
      .Hidden2      (Hidden2),
      .Hidden3      (Hidden3),
      .Outputs      (Outputs),
      .InputNc      (InputNc),
      .OutputNc     (OutputNc),
      .Tc           (Tc),
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .Lanes        (Lanes)
  ) u_core (.*);
`else
  logic [32*Taps-1:0] taps;
  logic [15:0] mutant = '0, chosen[1];

  // The counters' registers are outside the netlist, where directed_tests.py can set them.
  logic [31:0] counter0_D, counter1_D, counter2_D, counter3_D, counter0_Q, counter1_Q, counter2_Q, counter3_Q;
  logic counter0_CLK, counter1_CLK, counter2_CLK, counter3_CLK;
  logic [3:0][31:0] counts_d, counts_q;

  assign counts_d = {counter3_D, counter2_D, counter1_D, counter0_D};
  assign {counter3_Q, counter2_Q, counter1_Q, counter0_Q} = counts_q;

  for (genvar n = 0; n < 4; n++) begin : gen_counter
    samnet_counter u_counter (.clk_i, .count_i(counts_d[n]), .count_o(counts_q[n]));
  end

  mutants u_mutants (.*);

  // After time 0, when mutant_forks.py has forked and moved to the mutant's folder.
  initial begin
    #1 $readmemh("mutant.hex", chosen);
    mutant = chosen[0];
  end

  logic start, train, step_ends, sample_ends;

  if (Lanes > 0) begin : gen_folded
    if (1) begin : u_engine
      logic input_valid, input_last, input_spike, neuron_fires;
      logic [31:0] lane_weight[Lanes], fire_threshold;
      struct packed {logic forward; logic [31:0] layer, neuron, word;} sum;
      struct packed {logic [31:0] layer, neuron;} fire;

      if (1) begin : u_layer
        logic [31:0] potential;
        logic spike;
      end
    end
  end else begin : gen_parallel
    if (1) begin : u_engine
      logic [31:0] forward_q, input_spikes, parameters[Parameters];
      logic step_ended_q;

      for (genvar n = 0; n < Layers; n++) begin : gen_layer
        logic [size_of(Sizes, n+1)-1:0] spikes;

        if (1) begin : u_layer
          for (genvar j = 0; j < size_of(Sizes, n + 1); j++) begin : gen_neuron
            logic [31:0] potential_d;
          end
        end
      end
    end
  end
`endif

  `TAP(0, start)
  `TAP(1, train)
  `TAP(2, step_ends)
  `TAP(3, sample_ends)

  if (Lanes > 0) begin : folded_taps
    `TAP(4, gen_folded.u_engine.input_valid)
    `TAP(5, gen_folded.u_engine.input_last)
    `TAP(6, gen_folded.u_engine.input_spike)
    `TAP(7, gen_folded.u_engine.sum.forward)
    `TAP(8, gen_folded.u_engine.sum.layer)
    `TAP(9, gen_folded.u_engine.sum.neuron)
    `TAP(10, gen_folded.u_engine.sum.word)
    `TAP(11, gen_folded.u_engine.neuron_fires)
    `TAP(12, gen_folded.u_engine.fire.layer)
    `TAP(13, gen_folded.u_engine.fire.neuron)
    `TAP(14, gen_folded.u_engine.fire_threshold)
    `TAP(15, gen_folded.u_engine.u_layer.potential)
    `TAP(16, gen_folded.u_engine.u_layer.spike)
    for (genvar lane = 0; lane < Lanes; lane++) begin : lanes
      `TAP(17 + lane, gen_folded.u_engine.lane_weight[lane])
    end
  end else begin : parallel_taps
    `TAP(4, gen_parallel.u_engine.forward_q)
    `TAP(5, gen_parallel.u_engine.input_spikes)
    `TAP(6, gen_parallel.u_engine.step_ended_q)
    for (genvar i = 0; i < Parameters; i++) begin : values
      `TAP(7 + i, gen_parallel.u_engine.parameters[i])
    end
    for (genvar n = 0; n < Layers; n++) begin : layers
      for (genvar j = 0; j < size_of(Sizes, n + 1); j++) begin : neurons
        localparam int First = 7 + Parameters + 2 * (neurons_below(Sizes, n + 1) + j);

        `TAP(First, gen_parallel.u_engine.gen_layer[n].spikes[j])
        `TAP(First + 1, gen_parallel.u_engine.gen_layer[n].u_layer.gen_neuron[j].potential_d)
      end
    end
  end

endmodule

`undef TAP

`ifndef SYNTHESIS
module samnet_counter (
    input  logic        clk_i,
    input  logic [31:0] count_i,
    output logic [31:0] count_o
);
  always_ff @(posedge clk_i) count_o <= count_i;
endmodule
`endif
