// Issues one word of weights a clock.
//
// A step is a forward pass over each layer, neuron by neuron. It also applies the previous step's update.
// If an output erred, a backward pass over each layer but the first follows, word by word, to find the
// hidden errors. A training sample ends with one more forward pass, only for the last update.
module folded_sequencer
  import samnet_pkg::*;
#(
    parameter  sizes_t Sizes         = '1,
    parameter  int     Layers        = 2,
    parameter  int     Lanes         = 10,
    localparam int     LayerBits     = index_bits(Layers),
    localparam int     NeuronBits    = index_bits(neurons_below(Sizes, Layers + 1)),
    localparam int     WordBits      = index_bits(words_below(Sizes, Lanes, Layers)),
    localparam int     LaneBits      = index_bits(Lanes),
    localparam int     WeightAddressBits = index_bits(weight_words_below(Sizes, Lanes, Layers + 1))
) (
    input logic clk_i,
    input logic rst_ni,

    input logic start_i,
    input logic encoding_i,    // the inputs' spikes are not ready
    input logic step_ends_i,   // the output layer has left the pipeline
    input logic final_pass_i,
    input logic erred_i,       // with step_ends_i

    output logic                         valid_o,
    output logic                         backward_o,
    output logic [        LayerBits-1:0] layer_o,        // 0 is the first hidden layer
    output logic [WeightAddressBits-1:0] address_o,
    output logic [         WordBits-1:0] word_o,         // of senders
    output logic [       NeuronBits-1:0] neuron_o,
    output logic [         WordBits-1:0] neuron_word_o,  // the neuron's own place among the senders
    output logic [         LaneBits-1:0] neuron_lane_o,
    output logic                         first_o,        // term of a sum
    output logic                         last_o,
    output logic                         layer_ends_o
);

  // Clocks from issuing a word until a later word can use the spike, or the error, that comes of it.
  localparam int SpikeLatency = 7;
  localparam int ErrorLatency = 5;

  typedef logic [WeightAddressBits-1:0] address_t;

  // Constants of each layer.
  address_t first_address[Layers], next_row[Layers], next_column[Layers];
  logic [WordBits-1:0] first_word[Layers], last_word[Layers];
  logic [NeuronBits-1:0] first_neuron[Layers], last_neuron[Layers];
  logic [2:0] forward_pause[Layers], backward_pause[Layers];

  for (genvar n = 0; n < Layers; n++) begin : gen_layer
    localparam int Neurons = size_of(Sizes, n + 1);
    localparam int RowWords = words_of(Sizes, Lanes, n);

    assign first_address[n] = address_t'(weight_words_below(Sizes, Lanes, n + 1));
    assign next_row[n] = address_t'(RowWords);
    assign next_column[n] = address_t'(1 - (Neurons - 1) * RowWords);
    assign first_word[n] = WordBits'(words_below(Sizes, Lanes, n));
    assign last_word[n] = WordBits'(words_below(Sizes, Lanes, n + 1) - 1);
    assign first_neuron[n] = NeuronBits'(neurons_below(Sizes, n + 1));
    assign last_neuron[n] = NeuronBits'(neurons_below(Sizes, n + 2) - 1);
    // The next pass need not wait for results that it reaches late enough anyway.
    assign forward_pause[n] = 3'(larger(SpikeLatency - words_of(Sizes, Lanes, n + 1), 0));
    assign backward_pause[n] = 3'(larger(ErrorLatency - 1 - (RowWords - 1) * smaller(Lanes, Neurons), 0));
  end

  logic running_q;
  logic [2:0] pause_q;
  logic row_ends, column_ends, is_output;
  logic begin_pass, next_backward;
  logic [LayerBits-1:0] next_layer;

  assign valid_o = running_q && pause_q == '0 && !(encoding_i && layer_o == '0);
  assign row_ends = word_o == last_word[layer_o];
  assign column_ends = neuron_o == last_neuron[layer_o];
  assign last_o = backward_o ? column_ends : row_ends;
  assign layer_ends_o = row_ends && column_ends;
  assign is_output = layer_o == LayerBits'(Layers - 1);

  // While it is not running, the sequencer keeps preparing the pass that it would begin.
  assign begin_pass = !running_q || (valid_o && layer_ends_o);
  assign next_backward = running_q ? backward_o && layer_o != LayerBits'(1) : step_ends_i && erred_i;
  assign next_layer = !running_q ? (next_backward ? LayerBits'(Layers - 1) : '0)
                    : backward_o ? layer_o - 1'b1
                    : is_output ? '0 : layer_o + 1'b1;

  always_ff @(posedge clk_i) begin
    if (pause_q != '0) pause_q <= pause_q - 1'b1;
    if (start_i || (step_ends_i && !final_pass_i)) running_q <= 1'b1;
    if (valid_o && layer_ends_o) begin
      if (backward_o) pause_q <= backward_pause[layer_o];
      else if (is_output) running_q <= 1'b0;
      else pause_q <= forward_pause[layer_o];
    end
    if (!rst_ni) begin
      running_q <= 1'b0;
      pause_q   <= '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (begin_pass) begin
      backward_o    <= next_backward;
      layer_o       <= next_layer;
      address_o     <= first_address[next_layer];
      word_o        <= first_word[next_layer];
      neuron_o      <= first_neuron[next_layer];
      neuron_word_o <= last_word[next_layer] + 1'b1;
      neuron_lane_o <= '0;
      first_o       <= 1'b1;
    end else if (valid_o) begin
      first_o   <= last_o;
      address_o <=
          address_o + (!backward_o ? address_t'(1) : last_o ? next_column[layer_o] : next_row[layer_o]);
      if (backward_o == last_o) word_o <= word_o + 1'b1;
      else if (!backward_o) word_o <= first_word[layer_o];
      if (backward_o != last_o) begin
        neuron_o      <= neuron_o + 1'b1;
        neuron_lane_o <= neuron_lane_o + 1'b1;
        if (neuron_lane_o == LaneBits'(Lanes - 1)) begin
          neuron_lane_o <= '0;
          neuron_word_o <= neuron_word_o + 1'b1;
        end
      end else if (backward_o) begin
        neuron_o      <= first_neuron[layer_o];
        neuron_word_o <= last_word[layer_o] + 1'b1;
        neuron_lane_o <= '0;
      end
    end
  end

endmodule
