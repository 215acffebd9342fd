// Adds signed terms in a balanced tree that is wide enough never to overflow.
module sam_sum #(
    parameter  int Count   = 10,
    parameter  int Bits    = 18,
    localparam int SumBits = Bits + $clog2(Count)
) (
    input  logic        [Count*Bits-1:0] terms_i,
    output logic signed [   SumBits-1:0] sum_o
);

  localparam int Levels = $clog2(Count);

  for (genvar level = 0; level <= Levels; level++) begin : gen_level
    for (genvar node = 0; (node << level) < Count; node++) begin : gen_node
      logic signed [Bits+level-1:0] sum;

      if (level == 0) begin : gen_term
        assign sum = terms_i[node*Bits+:Bits];
      end else if (((2 * node + 1) << (level - 1)) < Count) begin : gen_pair
        sam_add #(.Bits(Bits + level - 1)) u_add (
            .left_i (gen_level[level-1].gen_node[2*node].sum),
            .right_i(gen_level[level-1].gen_node[2*node+1].sum),
            .sum_o  (sum)
        );
      end else begin : gen_single
        assign sum = (Bits + level)'(gen_level[level-1].gen_node[2*node].sum);
      end
    end
  end

  assign sum_o = gen_level[Levels].gen_node[0].sum;

endmodule
