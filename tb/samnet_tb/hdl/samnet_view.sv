// For people who read waveforms: the probe's values sorted by layer and neuron, as real numbers, each beside
// the model's. It is built only with SAMNET_VIEW defined. flow/samnet_flow/debugging/layout.py arranges it.
module samnet_view
  import samnet_pkg::*;
#(
    parameter sizes_t Sizes       = '1,
    parameter int     Layers      = 2,
    parameter int     Steps       = 40,
    parameter int     FracBits    = 16,
    parameter int     ShowWeights = 1
) (
    input logic clk_i,
    input logic start_i
);

  localparam int Neurons = words_below(Sizes, 1, Layers + 1);
  localparam int Row = Neurons + parameters_below(Sizes, Layers + 1);
  localparam real One = 2.0 ** FracBits;

  logic signed [31:0] expected[Steps*Row];
  logic signed [31:0] rtl[Row], model[Row];

  logic [15:0] step = '0;  // counted from 1, as in messages
  logic differs = 1'b0;
  longint differed_at = 0;

  initial for (int column = 0; column < Row; column++) {rtl[column], model[column]} = '0;

  // The scoreboard writes the file when the core takes a sample's last beat.
  always @(posedge clk_i) if (start_i === 1'b1) $readmemh("expected.hex", expected);

  task automatic show(input int at_step, input int column, input logic signed [31:0] value);
    rtl[column]   = value;
    model[column] = expected[at_step*Row+column];
    if (column >= size_of(Sizes, 0) && column < Neurons) step = 16'(at_step + 1);
    if (!differs && value !== model[column]) {differs, differed_at} = {1'b1, 64'($time)};
  endtask

  for (genvar n = 0; n <= Layers; n++) begin : layer
    localparam int Size = size_of(Sizes, n);
    localparam int First = words_below(Sizes, 1, n);
    localparam int Senders = size_of(Sizes, larger(n - 1, 0));
    localparam int FirstWeight = Neurons + parameters_below(Sizes, n);

    logic [Size-1:0] spikes, model_spikes;

    for (genvar j = 0; j < Size; j++) begin : neuron
      logic spike, model_spike;

      assign {spike, model_spike} = {rtl[First+j][0], model[First+j][0]};
      assign {spikes[j], model_spikes[j]} = {spike, model_spike};

      if (n > 0) begin : values
        localparam int Weights = FirstWeight + j * (Senders + 1);

        real potential, model_potential, threshold, model_threshold;

        assign potential = $itor(rtl[First+j] >>> 1) / One;
        assign model_potential = $itor(model[First+j] >>> 1) / One;
        assign threshold = $itor(rtl[Weights+Senders]) / One;
        assign model_threshold = $itor(model[Weights+Senders]) / One;

        for (genvar i = 0; i < Senders * ShowWeights; i++) begin : synapse
          real weight, model_weight;

          assign weight = $itor(rtl[Weights+i]) / One;
          assign model_weight = $itor(model[Weights+i]) / One;
        end
      end
    end
  end

endmodule
