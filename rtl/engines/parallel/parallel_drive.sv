// A neuron's Σ W·X. The adder tree is cut by a register before its last two levels, which then run beside
// the neuron's leak and cost no time.
module parallel_drive
  import samnet_pkg::*;
#(
    parameter  int Senders    = 10,
    parameter  int WeightBits = 18,
    localparam int DriveBits  = WeightBits + $clog2(Senders)
) (
    input  logic                                 clk_i,
    input  logic                                 sum_i,
    input  logic        [Senders*WeightBits-1:0] terms_i,
    output logic signed [         DriveBits-1:0] drive_o   // from the next clock
);

  localparam int GroupSize = larger(2 ** $clog2(Senders) / 4, 8);
  localparam int Groups = (Senders + GroupSize - 1) / GroupSize;
  localparam int GroupBits = WeightBits + $clog2(smaller(GroupSize, Senders));

  logic [Groups*GroupBits-1:0] sums_d, sums_q;

  for (genvar group = 0; group < Groups; group++) begin : gen_group
    localparam int Count = smaller(GroupSize, Senders - group * GroupSize);

    logic signed [WeightBits+$clog2(Count)-1:0] sum;

    sam_sum #(.Count(Count), .Bits(WeightBits)) u_sum (
        .terms_i(terms_i[group*GroupSize*WeightBits+:Count*WeightBits]),
        .sum_o  (sum)
    );

    assign sums_d[group*GroupBits+:GroupBits] = GroupBits'(sum);
  end

  always_ff @(posedge clk_i) if (sum_i) sums_q <= sums_d;

  sam_sum #(.Count(Groups), .Bits(GroupBits)) u_total (
      .terms_i(sums_q),
      .sum_o  (drive_o)
  );

endmodule
