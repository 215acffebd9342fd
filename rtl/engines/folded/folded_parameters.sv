// The weights and thresholds. A word of weights holds one sender's weights to one block of neurons, and a
// sender's words follow one another. One value is written at a time.
module folded_parameters
  import samnet_pkg::*;
#(
    parameter  sizes_t Sizes          = '1,
    parameter  int     Layers         = 2,
    parameter  int     WeightBits     = 18,
    parameter  int     Lanes          = 10,
    parameter  int     Circuits       = 1,
    parameter  bit     SinglePort     = 0,
    parameter          WeightsFile    = "",
    parameter          ThresholdsFile = "",
    localparam int     Words          = weight_words_below(Sizes, Lanes, Layers + 1),
    localparam int     Slots          = slot_of(Sizes, Lanes, Layers + 1, 0),
    localparam int     WordBits       = index_bits(Words),
    localparam int     SlotBits       = index_bits(Slots)
) (
    input logic clk_i,

    // Each is read a clock after its address. With SinglePort, no weights are read in a clock that writes one.
    input  logic [           WordBits-1:0] read_word_i,
    output logic [   Lanes*WeightBits-1:0] weights_o,
    input  logic [           SlotBits-1:0] read_slot_i,
    output logic [Circuits*WeightBits-1:0] thresholds_o,  // that slot's, and the odd one's of its pair

    input logic                         write_weight_i,
    input logic                         write_threshold_i,
    input logic        [  WordBits-1:0] write_word_i,
    input logic        [  SlotBits-1:0] write_slot_i,
    input logic signed [WeightBits-1:0] value_i,

    // For the assertions alone.
    /* verilator lint_off UNUSEDSIGNAL */
    input logic   rst_ni,
    input trace_t reported_i
    /* verilator lint_on UNUSEDSIGNAL */
);

  localparam logic [SlotBits-1:0] LaneMask = SlotBits'((1 << $clog2(Lanes)) - 1);

  logic [Lanes-1:0] written_lanes;

  assign written_lanes = Lanes'(write_weight_i) << (write_slot_i & LaneMask);

  if (SinglePort) begin : gen_single_port
    for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
      folded_spram #(.Depth(Words), .Bits(WeightBits)) u_weights (
          .clk_i,
          .address_i(write_weight_i ? write_word_i : read_word_i),
          .data_o   (weights_o[lane*WeightBits+:WeightBits]),
          .write_i  (written_lanes[lane]),
          .data_i   (value_i)
      );
    end
  end else begin : gen_two_ports
    folded_ram #(
        .Depth    (Words),
        .SliceBits(WeightBits),
        .Slices   (Lanes),
        .Preloaded(1'b1),
        .File     (WeightsFile)
    ) u_weights (
        .clk_i,
        .read_address_i (read_word_i),
        .data_o         (weights_o),
        .write_i        (written_lanes),
        .write_address_i(write_word_i),
        .data_i         (value_i)
    );
  end

  // A copy for each circuit serves as a second read port.
  for (genvar circuit = 0; circuit < Circuits; circuit++) begin : gen_circuit
    folded_ram #(
        .Depth    (Slots),
        .SliceBits(WeightBits),
        .Preloaded(!SinglePort),
        .File     (ThresholdsFile)
    ) u_thresholds (
        .clk_i,
        .read_address_i (read_slot_i | SlotBits'(circuit)),
        .data_o         (thresholds_o[circuit*WeightBits+:WeightBits]),
        .write_i        (write_threshold_i),
        .write_address_i(write_slot_i),
        .data_i         (value_i)
    );
  end

`ifndef SYNTHESIS
  // From the reported index back to a place in the memories, which is the opposite way to the learner's.
  logic [Layers-1:0] is_reported_place;

  for (genvar n = 0; n < Layers; n++) begin : gen_reported
    localparam int Senders = size_of(Sizes, n);
    localparam int First = parameters_below(Sizes, n + 1);
    localparam int End = parameters_below(Sizes, n + 2);
    localparam int FirstSlot = slot_of(Sizes, Lanes, n + 1, 0);
    localparam int FirstWord = weight_words_below(Sizes, Lanes, n + 1);
    localparam int RowWords = blocks_of(Sizes, Lanes, n + 1);
    localparam int Bits = $clog2(larger(End, Lanes) + 1);  // a division of 32 bits would slow the proofs

    logic [Bits-1:0] neuron, sender, block, lane;

    always @* begin
      {neuron, sender, block, lane} = '0;
      is_reported_place[n] = 1'b0;
      if (reported_i.valid) begin
        neuron = Bits'(reported_i.index - First) / Bits'(Senders + 1);
        sender = Bits'(reported_i.index - First) % Bits'(Senders + 1);
        block = neuron / Bits'(Lanes);
        lane = neuron % Bits'(Lanes);
        is_reported_place[n] = reported_i.index - First < 32'(End - First) && (sender == Bits'(Senders) ?
            write_threshold_i && written_lanes == '0
                && write_slot_i == SlotBits'(FirstSlot + (32'(block) << $clog2(Lanes)) + 32'(lane)) :
            !write_threshold_i && written_lanes == Lanes'(1) << lane
                && write_word_i == WordBits'(FirstWord + 32'(sender) * RowWords + 32'(block)));
      end
    end
  end

  always @(posedge clk_i) begin
    if (rst_ni && (written_lanes != '0 || write_threshold_i || reported_i.valid)) begin
      write_is_reported: assert (is_reported_place != '0 && reported_i.value == 32'(value_i));
    end
  end
`endif

endmodule
