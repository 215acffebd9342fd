// The order of the forward pass. For each block of Lanes neurons it walks the list of senders that fired, one a
// clock, and then deals the block's neurons out to the circuits while it walks for the next block.
//
// It goes on into the next step without waiting to hear of errors. After one, it is stopped and starts that
// step again.
module folded_walker
  import samnet_pkg::*;
#(
    parameter  sizes_t Sizes        = '1,
    parameter  int     Layers       = 2,
    parameter  int     Lanes        = 10,
    parameter  int     Circuits     = 1,
    localparam int     LayerBits    = index_bits(Layers),
    localparam int     LaneBits     = $clog2(Lanes),
    localparam int     BlockBits    = index_bits(blocks_below(Sizes, Lanes, Layers + 1)),
    localparam int     PositionBits = $clog2(widest(Sizes, 0, Layers - 1) + 1)
) (
    input logic clk_i,

    input logic start_i,    // while it is not running
    input logic running_i,

    output logic [   LayerBits-1:0] layer_o,      // 0 is the first hidden layer
    output logic                    odd_step_o,
    output logic [   BlockBits-1:0] block_o,      // counted through all layers
    output logic [PositionBits-1:0] position_o,   // in the layer's list
    input  logic                    present_i,
    input  logic                    whole_i,
    output logic                    adds_o,
    output logic                    block_ends_o,
    output logic                    layer_ends_o,

    // From the clock after block_ends_o.
    output logic                          deals_o,
    output logic [          Circuits-1:0] dealt_circuits_o,
    output logic [BlockBits+LaneBits-1:0] dealt_slot_o,
    output logic [         LayerBits-1:0] dealt_layer_o,
    output logic                          dealt_last_o,       // of its layer
    output logic                          dealt_first_step_o
);

  localparam int SlotBits = BlockBits + LaneBits;
  localparam logic [SlotBits-1:0] LaneMask = SlotBits'((1 << LaneBits) - 1);

  logic [BlockBits-1:0] last_block[Layers];
  logic [SlotBits-1:0] last_lane[Layers];

  for (genvar n = 0; n < Layers; n++) begin : gen_layer
    assign last_block[n] = BlockBits'(blocks_below(Sizes, Lanes, n + 2) - 1);
    assign last_lane[n]  = SlotBits'((size_of(Sizes, n + 1) - 1) % Lanes);
  end

  logic [SlotBits-1:0] final_lane_q;
  logic first_step_q, dealt_last_block_q, is_last_block, is_steps_last, in_pairs, deal_ends;

  assign is_last_block = block_o == last_block[layer_o];
  assign in_pairs = Circuits > 1 && dealt_layer_o != LayerBits'(Layers - 1);
  assign deal_ends = ((dealt_slot_o ^ final_lane_q) & LaneMask & ~SlotBits'(in_pairs)) == '0;
  assign dealt_circuits_o = Circuits'({
    in_pairs ? !deal_ends || final_lane_q[0] : dealt_slot_o[0], Circuits == 1 || !dealt_slot_o[0]
  });
  assign dealt_last_o = dealt_last_block_q && deal_ends;

  assign adds_o = running_i && present_i;
  assign block_ends_o = running_i && !present_i && whole_i && (!deals_o || deal_ends);
  assign layer_ends_o = block_ends_o && is_last_block;
  assign is_steps_last = is_last_block && layer_o == LayerBits'(Layers - 1);

  // block_ends_o comes late in the clock, so all that follows from it shares one enable.
  always_ff @(posedge clk_i) begin
    position_o <= (position_o + PositionBits'(present_i)) & {PositionBits{running_i && !block_ends_o}};
    if (block_ends_o || !running_i) begin
      block_o      <= is_steps_last || !running_i ? '0 : block_o + 1'b1;
      layer_o      <= is_steps_last || !running_i ? '0 : layer_o + LayerBits'(is_last_block);
      odd_step_o   <= !start_i && (odd_step_o ^ (is_steps_last && running_i));
      first_step_q <= start_i || (first_step_q && !(is_steps_last && running_i));
    end
  end

  always_ff @(posedge clk_i) begin
    deals_o <= block_ends_o || (running_i && deals_o && !deal_ends);
    if (!deals_o || deal_ends) begin
      dealt_slot_o       <= SlotBits'(block_o) << LaneBits;
      dealt_layer_o      <= layer_o;
      dealt_first_step_o <= first_step_q;
      dealt_last_block_q <= is_last_block;
      final_lane_q       <= is_last_block ? last_lane[layer_o] : SlotBits'(Lanes - 1);
    end else begin
      dealt_slot_o <= (dealt_slot_o & ~LaneMask) | (((dealt_slot_o | SlotBits'(in_pairs)) + 1'b1) & LaneMask);
    end
  end

endmodule
