// Finds where the host's weight or threshold is stored.
//
// That takes a division, so the cursor counts its way there instead, one index a clock, wrapping at the end.
module folded_cursor
  import samnet_pkg::*;
#(
    parameter  sizes_t Sizes             = '1,
    parameter  int     Layers            = 2,
    parameter  int     Lanes             = 10,
    localparam int     Parameters        = parameters_below(Sizes, Layers + 1),
    localparam int     IndexBits         = index_bits(Parameters),
    localparam int     NeuronBits        = index_bits(neurons_below(Sizes, Layers + 1)),
    localparam int     LaneBits          = index_bits(Lanes),
    localparam int     WeightAddressBits = index_bits(weight_words_below(Sizes, Lanes, Layers + 1))
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                 request_i,
    input  logic [IndexBits-1:0] index_i,
    output logic                 found_o,    // one pulse for each request

    output logic [WeightAddressBits-1:0] address_o,
    output logic [         LaneBits-1:0] lane_o,
    output logic [       NeuronBits-1:0] neuron_o,
    output logic                         at_threshold_o
);

  localparam int LayerBits = index_bits(Layers);
  localparam int SenderBits = index_bits(widest(Sizes, 0, Layers - 1));

  logic [SenderBits-1:0] last_sender[Layers];
  logic [NeuronBits-1:0] last_neuron[Layers];

  for (genvar n = 0; n < Layers; n++) begin : gen_layer
    assign last_sender[n] = SenderBits'(size_of(Sizes, n) - 1);
    assign last_neuron[n] = NeuronBits'(neurons_below(Sizes, n + 2) - 1);
  end

  logic [IndexBits-1:0] index_q;
  logic [LayerBits-1:0] layer_q;
  logic [SenderBits-1:0] sender_q;
  logic arrived, answered_q, advance;

  assign arrived = index_q == index_i;
  assign advance = request_i && !arrived;

  always_ff @(posedge clk_i) begin
    answered_q <= request_i && arrived;
    found_o    <= request_i && arrived && !answered_q && rst_ni;
    if (advance) begin
      index_q <= index_q + 1'b1;
      if (at_threshold_o) begin
        at_threshold_o <= 1'b0;
        sender_q       <= '0;
        lane_o         <= '0;
        address_o      <= address_o + 1'b1;
        neuron_o       <= neuron_o + 1'b1;
        if (neuron_o == last_neuron[layer_q]) layer_q <= layer_q + 1'b1;
      end else if (sender_q == last_sender[layer_q]) begin
        at_threshold_o <= 1'b1;
      end else begin
        sender_q <= sender_q + 1'b1;
        lane_o   <= lane_o + 1'b1;
        if (lane_o == LaneBits'(Lanes - 1)) begin
          lane_o    <= '0;
          address_o <= address_o + 1'b1;
        end
      end
    end
    if (!rst_ni || (advance && index_q == IndexBits'(Parameters - 1))) begin
      {index_q, layer_q, sender_q} <= '0;
      {address_o, lane_o, neuron_o, at_threshold_o} <= '0;
    end
  end

endmodule
