// One weight or threshold changes only while its layer learns or the host writes it.
//
// The folded engine also writes values back as they were, which is too much for one proof. So a lemma about
// the control alone is proved first, and then assumed: such a write is fresh from the RAM and not altered.
module formal_held_value #(
    parameter int Bits    = 14,
    parameter bit Lemma   = 0,
    parameter bit Covered = 0
) (
    input logic            clk_i,
    input logic            powered_i,   // not the first clock, in which the core's registers hold anything
    input logic            learning_i,
    input logic            writing_i,
    input logic [Bits-1:0] stored_i,
    input logic            written_i,   // its word of RAM is being written
    input logic            altered_i    // the word that will be written next meets an error or the host
);

  logic [Bits-1:0] stored_q = '0;
  logic [1:0] written_q = '0;
  logic writing_q = 1'b0, held_q = 1'b0, learning_q = 1'b0, altered_q = 1'b0;
  logic held, lemma;

  // A host may drop its write in the clock of a reset, and the write may still land.
  assign held = powered_i && !learning_i && !writing_i && !writing_q;
  assign lemma = !(held && written_i) || (!altered_q && written_q == '0);

  always_ff @(posedge clk_i) begin
    {stored_q, writing_q, held_q, learning_q} <= {stored_i, writing_i, held, learning_i};
    {written_q, altered_q} <= {written_q[0], written_i, altered_i};
  end

  always_comb begin
    if (Lemma) begin
      written_back_unaltered : assert (lemma);
    end else begin
      assume (lemma);
      holds : assert (!held_q || stored_i == stored_q);
      if (Covered) moves_when_learning : cover (learning_q && stored_i != stored_q);
    end
  end

endmodule
