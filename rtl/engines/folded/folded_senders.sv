// What the lanes need from each input and hidden neuron: its spike X(t) and its step η·H(t-1).
//
// Neurons arrive one a clock, layer after layer, and are read back a word of lanes at a time.
// Lanes beyond a layer's last neuron are never written, so they keep their power-up zeros.
module folded_senders
  import samnet_pkg::*;
#(
    parameter  sizes_t Sizes    = '1,
    parameter  int     Layers   = 2,
    parameter  int     Lanes    = 10,
    parameter  int     FracBits = 16,
    localparam int     Words    = words_below(Sizes, Lanes, Layers),
    localparam int     WordBits = index_bits(Words),
    localparam int     StepBits = step_bits(FracBits)
) (
    input logic clk_i,
    input logic rst_ni,

    input all_layer_settings_t layers_i,
    input logic [RoundingBits-1:0] rounding_i,

    input logic valid_i,
    input logic first_step_i,
    input logic layer_ends_i,
    input logic spike_i,

    input  logic [          WordBits-1:0] word_i,
    output logic [Lanes*(StepBits+1)-1:0] senders_o  // a clock later; {spike, step} for each lane
);

  localparam int LaneBits = index_bits(Lanes);
  localparam int LayerBits = index_bits(Layers);

  logic [LayerBits-1:0] layer_q;
  logic [WordBits-1:0] word_q;
  logic [LaneBits-1:0] lane_q;
  logic [TraceBits-1:0] stored_trace, trace, next_trace;
  logic [StepBits-1:0] step;
  /* verilator lint_off UNUSEDSIGNAL */
  layer_settings_t receiver;  // only its rate matters here
  /* verilator lint_on UNUSEDSIGNAL */

  assign receiver = layers_i[2'(layer_q)];
  assign trace = first_step_i ? '0 : stored_trace;

  folded_ring #(.Depth(words_below(Sizes, 1, Layers)), .Bits(TraceBits)) u_traces (
      .clk_i,
      .rewind_i (!rst_ni),
      .advance_i(valid_i),
      .write_i  (valid_i),
      .data_i   (next_trace),
      .data_o   (stored_trace)
  );

  sam_trace u_trace (
      .trace_i(trace),
      .spike_i,
      .trace_o(next_trace)
  );

  learn_weight_step #(.FracBits(FracBits)) u_step (
      .trace_i(trace),
      .rate_i (receiver.rate),
      .fast_i(receiver.fast),
      .rounding_i,
      .step_o (step)
  );

  folded_ram #(.Depth(Words), .SliceBits(StepBits + 1), .Slices(Lanes)) u_words (
      .clk_i,
      .read_address_i (word_i),
      .data_o         (senders_o),
      .write_i        (Lanes'(valid_i) << lane_q),
      .write_address_i(word_q),
      .data_i         ({spike_i, step})
  );

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      lane_q <= lane_q + 1'b1;
      if (layer_ends_i || lane_q == LaneBits'(Lanes - 1)) begin
        lane_q <= '0;
        word_q <= word_q + 1'b1;
      end
      if (layer_ends_i) layer_q <= layer_q + 1'b1;
    end
    if (!rst_ni || (valid_i && layer_ends_i && layer_q == LayerBits'(Layers - 1))) begin
      layer_q <= '0;
      word_q  <= '0;
      lane_q  <= '0;
    end
  end

endmodule
