// Takes a sample's packet, checks it, and deals each code out to its neurons (eq. 28), one a clock.
module nfr_receiver
  import samnet_pkg::*;
#(
    parameter  int Inputs    = 2,
    parameter  int Outputs   = 1,
    parameter  int InputNc   = 5,
    parameter  int OutputNc  = 5,
    parameter  int Tc        = 20,
    localparam int CountBits = $clog2(Tc + 1)
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                open_i,    // beats may be taken
    input  logic [BeatBits-1:0] tdata_i,
    input  logic                tlast_i,
    input  logic                tvalid_i,
    output logic                tready_o,

    // A neuron's spikes in one window.
    output logic [CountBits-1:0] count_o,
    output logic                 count_is_input_o,
    output logic                 count_is_teacher_o,

    // The verdict, in the clock after a packet's last count.
    output logic ended_o,
    output logic sound_o,    // the length is right and every code is in range
    output logic targets_o   // holds until the next verdict
);

  localparam int Codes = Inputs + Outputs;
  localparam int PositionBits = index_bits(larger(InputNc, OutputNc));
  localparam int BeatIndexBits = $clog2(Codes + 1);
  localparam int CodeBits = $clog2(larger(InputNc, OutputNc) * Tc + 1);

  logic [CodeBits-1:0] left_q;  // of the code
  logic [PositionBits-1:0] position_q;
  logic [BeatIndexBits-1:0] beat_q;  // stays at Codes in a packet that is too long
  logic dealing_q, last_q, faulty_q, too_wide_q;
  logic is_input, surplus_beat, code_ends, overflows, faulty;

  assign tready_o = open_i && (!dealing_q || (code_ends && !last_q));

  assign is_input = beat_q < BeatIndexBits'(Inputs);
  assign surplus_beat = beat_q == BeatIndexBits'(Codes);
  assign code_ends = position_q == (is_input ? PositionBits'(InputNc - 1) : PositionBits'(OutputNc - 1));
  assign overflows = {1'b0, left_q} > (CodeBits + 1)'(Tc);
  assign faulty = faulty_q || too_wide_q || overflows || surplus_beat;

  assign count_o = overflows ? CountBits'(Tc) : CountBits'(left_q);
  assign count_is_input_o = dealing_q && is_input;
  assign count_is_teacher_o = dealing_q && !is_input;

  always_ff @(posedge clk_i) begin
    ended_o <= 1'b0;
    if (dealing_q) begin
      left_q     <= overflows ? left_q - CodeBits'(Tc) : '0;
      position_q <= position_q + 1'b1;
      if (code_ends) begin
        dealing_q <= 1'b0;
        faulty_q  <= faulty && !last_q;
        if (last_q) begin
          beat_q    <= '0;
          ended_o   <= 1'b1;
          targets_o <= !is_input;
          sound_o   <= !faulty
                    && beat_q == (is_input ? BeatIndexBits'(Inputs - 1) : BeatIndexBits'(Codes - 1));
        end else if (!surplus_beat) begin
          beat_q <= beat_q + 1'b1;
        end
      end
    end
    if (tvalid_i && tready_o) begin
      dealing_q  <= 1'b1;
      left_q     <= tdata_i[CodeBits-1:0];
      too_wide_q <= tdata_i[BeatBits-1:CodeBits] != '0;
      last_q     <= tlast_i;
      position_q <= '0;
    end
    if (!rst_ni) begin
      dealing_q <= 1'b0;
      faulty_q  <= 1'b0;
      beat_q    <= '0;
      ended_o   <= 1'b0;
    end
  end

endmodule
