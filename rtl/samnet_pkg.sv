// Types and constants that the whole core shares.
package samnet_pkg;

  localparam int MaxLayers = 4;  // that have weights: three hidden and the output
  localparam int AddressBits = 24;
  localparam int BeatBits = 16;

  localparam int TraceFracBits = 6;
  localparam int TraceBits = TraceFracBits + 4;  // a trace stays below 1 / (1 - a) = 10.7
  localparam int SettingFracBits = 6;  // of the reset amount and the window
  localparam int SettingBits = 8;
  localparam int FeedbackFracBits = 10;  // of the weights in eq. 23, and of the level
  localparam int LevelBits = 12;
  localparam int FastestRate = 8;  // η is at most 2^-FastestRate
  localparam int RoundingBits = 4;  // that a weight step keeps below its last place
  localparam int StateBits = 16;  // that a neuron may keep beside its potential

  // +1, -1, or 0 with neither bit set. As a mask, both bits may be set.
  typedef struct packed {
    logic too_few;
    logic too_many;
  } error_t;

  typedef struct packed {
    logic       learn;
    logic       fast;            // η is four times as large
    logic [3:0] rate;            // η = 2^-(10 + rate)
    logic [4:0] threshold_rate;  // ι = 2^-threshold_rate
  } layer_settings_t;

  typedef layer_settings_t [MaxLayers-1:0] all_layer_settings_t;

  typedef struct packed {
    logic                    timed_errors;    // an output errs at every mistimed spike
    logic                    binary_teacher;  // only a spike can be one too many
    logic [SettingBits-1:0]  reset;           // p
    logic [SettingBits-1:0]  window;          // of g′
    logic [LevelBits-1:0]    level;           // that the feedback must pass in this step
    logic [RoundingBits-1:0] rounding;        // of this step's η·H
  } settings_t;

  // The words of the eight setting registers, with the lowest address lowest.
  typedef logic [8*32-1:0] setting_words_t;

  localparam setting_words_t DefaultSettings = {{4{32'h000d_0301}}, 32'd1, 32'd255, 32'h2020, 32'd0};

  // Where the current time step lies in its sample.
  typedef struct packed {
    logic [15:0] step;     // from 0
    logic        first;
    logic        decoded;  // past the settling steps
    logic        last;
  } timing_t;

  // From the core to its engine.
  typedef struct packed {
    logic count_is_input;     // the count belongs to the next input neuron
    logic count_is_teacher;   // or to the next output neuron's teacher
    logic packet_ended;       // the next count is a packet's first
    logic start;              // with packet_ended: run the sample
    logic train;              // holds through the sample
    logic frame_loaded;       // with Frames: run one step; the sample's first comes with start
    logic in_sequence;        // with Frames: new counts leave the encoders' phases as they are
    logic abandon;            // with Frames, between steps: the sample gets no last step
    logic tally_next;         // show the next output neuron's tally
    logic parameter_request;  // never during a sample; holds until parameter_done
    logic parameter_write;
  } command_t;

  // From the engine to the core. All but the first are pulses.
  typedef struct packed {
    logic wants_frame;          // with Frames: the next frame's counts may come; falls after frame_loaded
    logic step_ends;
    logic sample_ends;          // the first output neuron's tally is ready in the next clock
    logic dither_next;          // once a training step; its level and rounding are ready two clocks later
    logic weight_saturated;     // each counts once a step
    logic potential_saturated;
    logic parameter_done;
  } report_t;

  // One event on an engine's trace port. See docs/verification.md.
  localparam logic TraceNeuron = 1'b0, TraceWrite = 1'b1;

  typedef struct packed {
    logic        valid;
    logic        kind;
    logic [15:0] step;
    logic [31:0] index;  // of a neuron, through all layers; or of a parameter, in the host's order
    logic [31:0] value;  // {potential, spike}; or the value written
  } trace_t;

  function automatic trace_t trace_event(logic valid, logic kind, logic [15:0] step, logic [31:0] index,
                                         logic [31:0] value);
    return {valid, kind, step, index, value};
  endfunction

  // Neurons in each layer, 16 bits each, with the inputs (layer 0) lowest.
  typedef logic [16*(MaxLayers+1)-1:0] sizes_t;

  function automatic int layers_of(int hidden2, int hidden3);
    return hidden3 != 0 ? 4 : hidden2 != 0 ? 3 : 2;
  endfunction

  function automatic sizes_t sizes_of(int inputs, int hidden1, int hidden2, int hidden3, int outputs);
    return sizes_t'(inputs) | sizes_t'(hidden1) << 16 | sizes_t'(hidden2) << 32 | sizes_t'(hidden3) << 48
         | sizes_t'(outputs) << (16 * layers_of(hidden2, hidden3));
  endfunction

  function automatic int size_of(sizes_t sizes, int layer);
    return int'(16'(sizes >> (16 * layer)));
  endfunction

  function automatic int larger(int a, int b);
    return a > b ? a : b;
  endfunction

  function automatic int smaller(int a, int b);
    return a < b ? a : b;
  endfunction

  // Width of an index that picks one of `count` things.
  function automatic int index_bits(int count);
    return larger($clog2(count), 1);
  endfunction

  // Of an output neuron's count of spikes. A sequence's stops at its largest value, which keeps a result's
  // top bit clear.
  function automatic int tally_bits(bit frames, int tc, int nc);
    return frames ? $clog2(32767 / nc + 2) - 1 : $clog2(tc + 1);
  endfunction

  function automatic int step_bits(int frac_bits);
    return larger(TraceBits - TraceFracBits + frac_bits - FastestRate, 1);
  endfunction

  function automatic int widest(sizes_t sizes, int first, int last);
    int most;
    most = 1;
    for (int layer = first; layer <= last; layer++) most = larger(most, size_of(sizes, layer));
    return most;
  endfunction

  // The folded engine cuts each layer into blocks of `lanes` neurons.
  function automatic int blocks_of(sizes_t sizes, int lanes, int layer);
    return (size_of(sizes, layer) + lanes - 1) / lanes;
  endfunction

  // Blocks in the layers from 1 to just below `layer`.
  function automatic int blocks_below(sizes_t sizes, int lanes, int layer);
    int blocks;
    blocks = 0;
    for (int below = 1; below < layer; below++) blocks += blocks_of(sizes, lanes, below);
    return blocks;
  endfunction

  // A neuron's address: its block, counted through all layers, with its lane in the low bits.
  function automatic int slot_of(sizes_t sizes, int lanes, int layer, int neuron);
    return ((blocks_below(sizes, lanes, layer) + neuron / lanes) << $clog2(lanes)) + neuron % lanes;
  endfunction

  // The neuron that lies `slots` past its layer's first.
  function automatic int neuron_in(int lanes, int slots);
    return (slots >> $clog2(lanes)) * lanes + (slots & ((1 << $clog2(lanes)) - 1));
  endfunction

  // Words in the layers below `layer`. A word holds one sender's weights to one block.
  function automatic int weight_words_below(sizes_t sizes, int lanes, int layer);
    int words;
    words = 0;
    for (int below = 1; below < layer; below++) begin
      words += size_of(sizes, below - 1) * blocks_of(sizes, lanes, below);
    end
    return words;
  endfunction

  // A sender's row plus a block's number is the address of their word. This is the first sender's row.
  function automatic int first_row_of(sizes_t sizes, int lanes, int layer);
    return weight_words_below(sizes, lanes, layer) - blocks_below(sizes, lanes, layer);
  endfunction

  // Neurons that have weights in the layers below `layer`.
  function automatic int neurons_below(sizes_t sizes, int layer);
    return blocks_below(sizes, 1, layer);
  endfunction

  // Weights and thresholds in the layers below `layer`.
  function automatic int parameters_below(sizes_t sizes, int layer);
    return weight_words_below(sizes, 1, layer) + neurons_below(sizes, layer);
  endfunction

  // Events that an engine may report in one clock. With lanes: an input, a neuron and a write.
  function automatic int trace_channels(sizes_t sizes, int layers, int lanes);
    return lanes > 0 ? 3
         : size_of(sizes, 0) + neurons_below(sizes, layers + 1) + parameters_below(sizes, layers + 1);
  endfunction

endpackage
