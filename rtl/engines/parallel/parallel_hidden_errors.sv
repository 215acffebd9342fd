// Eq. 21 to 23 for a whole hidden layer: the feedback's terms in one clock, the errors in the next.
module parallel_hidden_errors
  import samnet_pkg::*;
#(
    parameter  int Neurons       = 40,
    parameter  int Receivers     = 5,
    parameter  int FracBits      = 16,
    parameter  int WeightBits    = 18,
    parameter  int PotentialBits = 24,
    localparam int Row           = Neurons + 1
) (
    input logic clk_i,

    input logic                   binary_teacher_i,
    input logic [SettingBits-1:0] window_i,
    input logic [  LevelBits-1:0] level_i,

    input logic                                 gather_i,
    input logic [                  Neurons-1:0] spikes_i,
    input logic [Neurons*(PotentialBits+1)-1:0] margins_i,
    input logic [              2*Receivers-1:0] receiver_errors_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input logic [ Receivers*Row*WeightBits-1:0] receiver_parameters_i,  // thresholds pass nothing back
    /* verilator lint_on UNUSEDSIGNAL */

    input  logic                 compare_i,
    input  logic                 forget_i,   // the errors
    output logic [2*Neurons-1:0] errors_o
);

  localparam int TermBits = WeightBits - FracBits + FeedbackFracBits + 1;
  localparam int FeedbackBits = TermBits + $clog2(Receivers);

  logic [2*Neurons-1:0] errors_d;

  always_ff @(posedge clk_i) begin
    if (compare_i) errors_o <= errors_d;
    if (forget_i) errors_o <= '0;
  end

  for (genvar neuron = 0; neuron < Neurons; neuron++) begin : gen_neuron
    logic [Receivers*TermBits-1:0] terms_d, terms_q;
    logic signed [FeedbackBits-1:0] feedback;
    error_t accepts_d, accepts_q, sign;

    for (genvar receiver = 0; receiver < Receivers; receiver++) begin : gen_receiver
      learn_feedback_term #(.FracBits(FracBits), .WeightBits(WeightBits)) u_term (
          .error_i (receiver_errors_i[2*receiver+:2]),
          .weight_i(receiver_parameters_i[(receiver*Row+neuron)*WeightBits+:WeightBits]),
          .term_o  (terms_d[receiver*TermBits+:TermBits])
      );
    end

    sam_sum #(.Count(Receivers), .Bits(TermBits)) u_sum (
        .terms_i(terms_q),
        .sum_o  (feedback)
    );

    learn_gate #(.FracBits(FracBits), .PotentialBits(PotentialBits)) u_gate (
        .binary_teacher_i,
        .window_i,
        .margin_i (margins_i[neuron*(PotentialBits+1)+:PotentialBits+1]),
        .spike_i  (spikes_i[neuron]),
        .accepts_o(accepts_d)
    );

    always_ff @(posedge clk_i) if (gather_i) {terms_q, accepts_q} <= {terms_d, accepts_d};

    learn_feedback_sign #(.Bits(FeedbackBits)) u_sign (
        .feedback_i(feedback),
        .level_i,
        .error_o   (sign)
    );

    assign errors_d[2*neuron+:2] = accepts_q & sign;
  end

endmodule
