// Σ W·X of eq. 1 for a block of neurons: one accumulator each. Finished sums leave through a shift register for
// each neuron circuit, so that the next block can begin at once.
module folded_lanes #(
    parameter int Lanes      = 10,
    parameter int Circuits   = 1,
    parameter int WeightBits = 18,
    parameter int DriveBits  = 24
) (
    input logic clk_i,

    input logic                        clear_i,
    input logic                        add_i,
    input logic [Lanes*WeightBits-1:0] weights_i,

    input  logic                          finish_i,  // and clear
    input  logic [          Circuits-1:0] shift_i,
    output logic [Circuits*DriveBits-1:0] drives_o   // the first lanes in the clock after finish_i, then the others
);

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    logic signed [WeightBits-1:0] weight;
    logic signed [DriveBits-1:0] sum_q, drive_q;

    assign weight = weights_i[lane*WeightBits+:WeightBits];

    always_ff @(posedge clk_i) begin
      if (add_i) sum_q <= sum_q + DriveBits'(weight);
      if (clear_i || finish_i) sum_q <= '0;
    end

    if (lane < Lanes - Circuits) begin : gen_shifted
      always_ff @(posedge clk_i) begin
        if (finish_i || shift_i[lane%Circuits]) drive_q <= finish_i ? sum_q : gen_lane[lane+Circuits].drive_q;
      end
    end else begin : gen_last
      always_ff @(posedge clk_i) if (finish_i || shift_i[lane%Circuits]) drive_q <= sum_q;
    end

    if (lane < Circuits) begin : gen_first
      assign drives_o[lane*DriveBits+:DriveBits] = drive_q;
    end
  end

endmodule
