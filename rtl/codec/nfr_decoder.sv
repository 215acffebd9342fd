// Eq. 30: adds up each output's neurons, one a clock, and sends the result packet.
module nfr_decoder
  import samnet_pkg::*;
#(
    parameter  int Outputs   = 1,
    parameter  int Nc        = 5,
    parameter  int Tc        = 20,
    localparam int CountBits = $clog2(Tc + 1)
) (
    input logic clk_i,
    input logic rst_ni,

    // Pulses, only while no packet is under way.
    input logic start_i,
    input logic reject_i,  // send one beat of all ones instead

    // A neuron's spikes in the second window. The next neuron's follow a clock after tally_next_o.
    input  logic [CountBits-1:0] tally_i,
    output logic                 tally_next_o,

    output logic [BeatBits-1:0] tdata_o,
    output logic                tlast_o,
    output logic                tvalid_o,
    input  logic                tready_i
);

  localparam int CodeBits = $clog2(Nc * Tc + 1);
  localparam int PositionBits = index_bits(Nc);
  localparam int BeatIndexBits = index_bits(Outputs);

  logic [CodeBits-1:0] code_q;
  logic [PositionBits-1:0] position_q;
  logic [BeatIndexBits-1:0] beat_q;
  logic rejected_q, sent;

  assign sent = tvalid_o && tready_i;
  assign tdata_o = rejected_q ? '1 : BeatBits'(code_q);
  assign tlast_o = rejected_q || beat_q == BeatIndexBits'(Outputs - 1);

  always_ff @(posedge clk_i) begin
    if (tally_next_o) begin
      code_q     <= code_q + CodeBits'(tally_i);
      position_q <= position_q + 1'b1;
      if (position_q == PositionBits'(Nc - 1)) begin
        tally_next_o <= 1'b0;
        tvalid_o     <= 1'b1;
      end
    end
    if (sent) begin
      tvalid_o <= 1'b0;
      beat_q   <= beat_q + 1'b1;
    end
    if (start_i || (sent && !tlast_o)) begin
      tally_next_o <= 1'b1;
      code_q       <= '0;
      position_q   <= '0;
    end
    if (start_i || reject_i) begin
      beat_q     <= '0;
      rejected_q <= reject_i;
      tvalid_o   <= reject_i;
    end
    if (!rst_ni) begin
      tally_next_o <= 1'b0;
      tvalid_o     <= 1'b0;
    end
  end

endmodule
