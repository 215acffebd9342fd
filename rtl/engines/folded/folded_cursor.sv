// Names one weight or threshold at a time: a neuron's weights in the order of their senders, then its threshold.
//
// In learning it visits the neurons that erred, from the output layer down, and keeps their queue. Otherwise it
// goes through all neurons to the host's index, wrapping at the end, since the address would take a division.
module folded_cursor
  import samnet_pkg::*;
#(
    parameter  sizes_t Sizes      = '1,
    parameter  int     Layers     = 2,
    parameter  int     Lanes      = 10,
    parameter  bit     SinglePort = 0,
    localparam int     Slots      = slot_of(Sizes, Lanes, Layers + 1, 0),
    localparam int     LayerBits  = index_bits(Layers),
    localparam int     SlotBits   = index_bits(Slots),
    localparam int     SenderBits = larger(index_bits(size_of(Sizes, 0)), SlotBits),
    localparam int     WordBits   = index_bits(weight_words_below(Sizes, Lanes, Layers + 1)),
    localparam int     IndexBits  = index_bits(parameters_below(Sizes, Layers + 1))
) (
    input logic clk_i,
    input logic rst_ni,

    // A neuron joins the queue if its error is not zero.
    input error_t                queued_error_i,
    input logic   [SlotBits-1:0] queued_slot_i,

    input  logic learn_i,     // once the outputs' errors are queued
    input  logic drained_i,   // the last threshold named is being written, and none follows it
    output logic learning_o,
    output logic learned_o,

    input logic                 request_i,
    input logic [IndexBits-1:0] index_i,

    output logic                    updates_o,
    output logic                    found_o,         // one pulse for each request
    output logic                    at_threshold_o,
    output logic   [ LayerBits-1:0] layer_o,         // 0 is the first hidden layer
    output logic   [  SlotBits-1:0] slot_o,
    output logic   [SenderBits-1:0] sender_o,        // an input's number, or a hidden neuron's slot
    output logic   [  WordBits-1:0] word_o,
    output error_t                  error_o,
    output logic                    first_o,         // of the layer's neurons that erred
    output logic                    last_o
);

  localparam int Neurons = neurons_below(Sizes, Layers + 1);
  localparam int QueueBits = $clog2(Neurons + 1);
  localparam int LaneBits = $clog2(Lanes);
  localparam logic [SenderBits-1:0] LaneMask = SenderBits'((1 << LaneBits) - 1);

  typedef enum logic [2:0] {
    Fetch,
    Aim,
    Weights,
    Threshold,
    Drain
  } state_e;

  logic [WordBits-1:0] first_row[Layers], row_words[Layers];
  logic [SenderBits-1:0] first_sender[Layers], last_sender[Layers];
  logic [SlotBits-1:0] last_slot[Layers];
  logic paced[Layers];

  for (genvar n = 0; n < Layers; n++) begin : gen_layer
    localparam int Last = size_of(Sizes, n) - 1;

    assign first_row[n] = WordBits'(first_row_of(Sizes, Lanes, n + 1));
    assign row_words[n] = WordBits'(blocks_of(Sizes, Lanes, n + 1));
    assign first_sender[n] = SenderBits'(n == 0 ? 0 : slot_of(Sizes, Lanes, n, 0));
    assign last_sender[n] = SenderBits'(n == 0 ? Last : slot_of(Sizes, Lanes, n, Last));
    assign last_slot[n] = SlotBits'(slot_of(Sizes, Lanes, n + 1, size_of(Sizes, n + 1) - 1));
    // With one sender, the next neuron would otherwise read a word, and a feedback, as it is being written.
    assign paced[n] = SinglePort || Last == 0;
  end

  // Filling the lane's bits with ones makes the next slot the first of the next block.
  function automatic logic [SenderBits-1:0] following(logic [SenderBits-1:0] slot, logic may_wrap, logic wrap);
    logic block_ends;
    block_ends = 2 ** LaneBits != Lanes && may_wrap && (slot & LaneMask) == SenderBits'(Lanes - 1);
    return (slot | (block_ends || wrap ? LaneMask : '0)) + 1'b1;
  endfunction

  state_e state_q;
  logic [QueueBits-1:0] head_q, tail_q, layer_end_q;
  logic [SlotBits-1:0] head_slot, queued_slot_q;
  logic [IndexBits-1:0] index_q;
  logic [WordBits-1:0] next_word;
  error_t head_error, queued_error_q;
  logic learn_q, drained_q;
  logic turn_q, answered_q, wraps_q, arrived, moves, fetches, layer_ends, restarts;

  always_ff @(posedge clk_i) begin
    {queued_error_q, queued_slot_q, learn_q, drained_q} <= {queued_error_i, queued_slot_i, learn_i, drained_i};
    if (!rst_ni) {queued_error_q, learn_q, drained_q} <= '0;
  end

  folded_ram #(.Depth(Neurons), .SliceBits(SlotBits + 2)) u_queue (
      .clk_i,
      .read_address_i (index_bits(Neurons)'(head_q)),
      .data_o         ({head_error, head_slot}),
      .write_i        (queued_error_q != '0),
      .write_address_i(index_bits(Neurons)'(tail_q)),
      .data_i         ({queued_error_q, queued_slot_q})
  );

  assign at_threshold_o = state_q == Threshold;
  assign arrived = index_q == index_i;

  // Paced weights are read on every other clock, and written on those between.
  assign updates_o = learning_o && (at_threshold_o || (state_q == Weights && (turn_q || !paced[layer_o])));
  assign moves = updates_o || (request_i && !arrived && state_q != Aim);
  assign fetches = learning_o && (state_q == Fetch || at_threshold_o) && !last_o;
  assign learned_o = state_q == Fetch && last_o;
  assign next_word = (state_q == Aim ? WordBits'(SlotBits'(slot_o >> LaneBits)) : word_o)
                   + (state_q == Aim ? first_row[layer_o] : row_words[layer_o]);
  assign layer_ends = slot_o == last_slot[layer_o];
  assign restarts = !rst_ni || learned_o || wraps_q;

  always_ff @(posedge clk_i) begin
    turn_q     <= !turn_q && rst_ni;
    last_o     <= head_q == (learn_q || drained_q ? tail_q : layer_end_q);  // a clock late only in Aim
    wraps_q    <= moves && !learning_o && at_threshold_o && slot_o == last_slot[Layers-1];
    answered_q <= request_i && arrived && state_q != Aim;
    found_o    <= request_i && arrived && state_q != Aim && !answered_q && rst_ni;
    if (queued_error_q != '0) tail_q <= tail_q + 1'b1;
    if (moves) index_q <= index_q + 1'b1;

    if (state_q == Aim) begin
      state_q  <= Weights;
      sender_o <= first_sender[layer_o];
      word_o   <= next_word;
    end else if (moves && !at_threshold_o) begin
      if (sender_o == last_sender[layer_o]) state_q <= Threshold;
      sender_o <= following(sender_o, layer_o != '0, 1'b0);
      word_o   <= next_word;
    end

    if (fetches) begin
      state_q <= Aim;
      slot_o  <= head_slot;
      error_o <= head_error;
      first_o <= state_q == Fetch;
      head_q  <= head_q + 1'b1;
    end else if (moves && at_threshold_o) begin
      state_q <= state_e'(learning_o ? Drain : Aim);
      slot_o  <= SlotBits'(following(SenderBits'(slot_o), 1'b1, layer_ends));
      if (!learning_o && layer_ends) layer_o <= layer_o + 1'b1;
    end

    if (learn_q || drained_q) begin
      learning_o  <= 1'b1;
      state_q     <= Fetch;
      layer_o     <= learn_q ? LayerBits'(Layers - 1) : layer_o - 1'b1;
      layer_end_q <= tail_q;
    end

    if (restarts) begin
      learning_o <= 1'b0;
      state_q    <= Aim;
      {layer_o, slot_o, error_o, index_q, head_q, tail_q} <= '0;
    end
  end

`ifndef SYNTHESIS
  always @(posedge clk_i) begin
    if (rst_ni) begin
      queue_has_room: assert (queued_error_q == '0 || tail_q < QueueBits'(Neurons));
      host_waits_for_learning: assert (!(request_i && (learning_o || learn_q)));
    end
  end
`endif

endmodule
