// For people who read waveforms: the traced values sorted by layer and neuron, as real numbers, each beside
// the model's. It is built only with SAMNET_VIEW defined. flow/samnet_flow/debugging/layout.py arranges it.
module samnet_view
  import samnet_pkg::*;
#(
    parameter sizes_t Sizes       = '1,
    parameter int     Layers      = 2,
    parameter int     Channels    = 1,
    parameter int     FracBits    = 16,
    parameter int     ShowWeights = 1
) (
    input logic   clk_i,
    input trace_t trace_i[Channels],
    input logic   begins_i,
    input logic   ends_i
);

  localparam int Neurons = size_of(Sizes, 0) + neurons_below(Sizes, Layers + 1);
  localparam int Row = Neurons + parameters_below(Sizes, Layers + 1);
  localparam real One = 2.0 ** FracBits;

  localparam int KeptSteps = 8;  // of the model's, since a sequence has no bound

  logic signed [31:0] expected[KeptSteps*Row];
  int file = 0, steps_read = 0;
  logic signed [31:0] rtl[Row], model[Row];

  logic [15:0] step = '0;  // counted from 1, as in messages
  logic differs = 1'b0;
  longint differed_at = 0;

  initial for (int column = 0; column < Row; column++) {rtl[column], model[column]} = '0;

  logic running = 1'b0;

  task automatic show_model(input int at_step, input int column);
    logic [31:0] word;
    while (steps_read <= at_step) begin
      for (int n = 0; n < Row; n++) begin
        if ($fscanf(file, "%h", word) != 1) word = 'x;
        expected[steps_read%KeptSteps*Row+n] = word;
      end
      steps_read++;
    end
    model[column] = expected[at_step%KeptSteps*Row+column];
    if (!differs && rtl[column] !== model[column]) {differs, differed_at} = {1'b1, 64'($time)};
  endtask

  // Shows the writes that the core has left out, once their step is over.
  task automatic end_step;
    if (step > 0) for (int column = Neurons; column < Row; column++) show_model(32'(step) - 1, column);
  endtask

  always @(posedge clk_i) begin
    trace_t traced;
    int column;
    if (begins_i) begin
      if (file != 0) $fclose(file);
      file = $fopen("expected.hex", "r");  // which the scoreboard wrote before it sent the packet
      steps_read = 0;
      {running, step} = {1'b1, 16'd0};
    end
    for (int channel = 0; channel < Channels; channel++) begin
      traced = trace_i[channel];
      column = traced.index + (traced.kind == TraceWrite ? Neurons : 0);
      if (traced.valid) begin
        if (column >= size_of(Sizes, 0) && column < Neurons && traced.step >= step) begin
          end_step();
          step = traced.step + 16'd1;
        end
        rtl[column] = traced.value;
        if (running) show_model(32'(traced.step), column);
        else model[column] = traced.value;  // the host's write
      end
    end
    if (ends_i) begin
      end_step();
      running = 1'b0;
    end
  end

  for (genvar n = 0; n <= Layers; n++) begin : layer
    localparam int Size = size_of(Sizes, n);
    localparam int First = n == 0 ? 0 : size_of(Sizes, 0) + neurons_below(Sizes, n);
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
