// Watches the inside of the core. It records every neuron's spike and potential, and every weight and
// threshold, after every step of a sample, and sums them into one signature. record.py is its counterpart.
module samnet_probe
  import samnet_pkg::*;
#(
    parameter sizes_t Sizes  = '1,
    parameter int     Layers = 2,
    parameter int     Steps  = 40,
    parameter int     Lanes  = 10
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    output logic        ran_o,        // for one clock after each sample
    output logic [63:0] signature_o,
    input  logic        dump_i        // a rising edge writes the record to record.hex
);

  localparam int Inputs = size_of(Sizes, 0);
  localparam int Neurons = words_below(Sizes, 1, Layers + 1);
  localparam int Parameters = parameters_below(Sizes, Layers + 1);
  localparam int Row = Neurons + Parameters;

  // Each value is stored beside its sample's number, so that a missing value cannot pass for a fresh one.
  logic [63:0] record[Steps*Row];
  logic [63:0] keys[Steps*Row];
  logic [63:0] signature;
  int sample = 0;
  int step, input_step;

  initial begin
    logic [63:0] key;
    for (int position = 0; position < Steps * Row; position++) begin  // SplitMix64
      key = (64'(position) + 1) * 64'h9E3779B97F4A7C15;
      key = (key ^ (key >> 30)) * 64'hBF58476D1CE4E5B9;
      key = (key ^ (key >> 27)) * 64'h94D049BB133111EB;
      keys[position] = (key ^ (key >> 31)) | 64'd1;
      record[position] = '0;
    end
  end

  always @(posedge dump_i) $writememh("record.hex", record);

  // The bit above the value makes a zero count too.
  task automatic note(input int at_step, input int column, input logic signed [31:0] value);
    if (at_step >= 0 && at_step < Steps) begin
      record[at_step*Row+column] = {sample, value};
      signature += keys[at_step*Row+column] * {32'd1, value};
`ifdef SAMNET_VIEW
      samnet_bench.view.show(at_step, column, value);
`endif
    end
  endtask

  // Called once a clock, after the engine's values have been noted.
  task automatic keep_time;
    ran_o <= rst_ni && samnet_bench.u_core.sample_ends;
    signature_o <= signature;
    if (samnet_bench.u_core.step_ends) step++;
    if (samnet_bench.u_core.start) begin
      sample++;
      signature = '0;
      step = 0;
      input_step = 0;
    end
  endtask

  if (Lanes > 0) begin : gen_folded
    `define ENGINE samnet_bench.u_core.gen_folded.u_engine

    // For each layer: a row's length, and where the sums below start from.
    int senders[Layers], first_word[Layers], origin[Layers];
    int input_neuron = 0;

    initial begin
      for (int n = 0; n < Layers; n++) begin
        senders[n] = size_of(Sizes, n);
        first_word[n] = words_below(Sizes, Lanes, n);
        origin[n] = Neurons + parameters_below(Sizes, n + 1) - neurons_below(Sizes, n + 1) * (senders[n] + 1);
      end
    end

    always @(posedge clk_i) begin
      int weight_step, layer, sender, row;
      // In training, a step's update is applied during the next pass.
      weight_step = step - int'(samnet_bench.u_core.train);
      if (`ENGINE.input_valid) begin
        note(input_step, input_neuron, 32'(`ENGINE.input_spike));
        input_neuron++;
        if (`ENGINE.input_last) input_step++;
      end else begin
        input_neuron = 0;
      end
      if (`ENGINE.sum.forward) begin
        layer = int'(`ENGINE.sum.layer);
        row = origin[layer] + int'(`ENGINE.sum.neuron) * (senders[layer] + 1);
        sender = (int'(`ENGINE.sum.word) - first_word[layer]) * Lanes;
        for (int lane = 0; lane < Lanes && sender + lane < senders[layer]; lane++) begin
          note(weight_step, row + sender + lane, 32'(`ENGINE.lane_weight[lane]));
        end
      end
      if (`ENGINE.neuron_fires) begin
        layer = int'(`ENGINE.fire.layer);
        row = origin[layer] + int'(`ENGINE.fire.neuron) * (senders[layer] + 1);
        note(weight_step, row + senders[layer], 32'(`ENGINE.fire_threshold));
        note(step, Inputs + int'(`ENGINE.fire.neuron),
             {31'(`ENGINE.u_layer.potential), `ENGINE.u_layer.spike});
      end
      keep_time();
    end

    `undef ENGINE
  end else begin : gen_parallel
    `define ENGINE samnet_bench.u_core.gen_parallel.u_engine

    logic [31:0] states[Neurons];
    logic [Neurons-1:Inputs] fires;

    for (genvar n = 0; n < Layers; n++) begin : gen_layer
      for (genvar j = 0; j < size_of(Sizes, n + 1); j++) begin : gen_neuron
        localparam int Column = words_below(Sizes, 1, n + 1) + j;

        assign fires[Column] = `ENGINE.forward_q[3*n+2];
        assign states[Column] =
            {31'(`ENGINE.gen_layer[n].u_layer.gen_neuron[j].potential_d), `ENGINE.gen_layer[n].spikes[j]};
      end
    end

    always @(posedge clk_i) begin
      if (`ENGINE.forward_q[0]) begin
        for (int i = 0; i < Inputs; i++) note(input_step, i, 32'(`ENGINE.input_spikes[i]));
        input_step++;
      end
      for (int j = Inputs; j < Neurons; j++) if (fires[j]) note(step, j, states[j]);
      if (`ENGINE.step_ended_q) begin
        for (int i = 0; i < Parameters; i++) note(step, Neurons + i, 32'(`ENGINE.parameters[i]));
      end
      keep_time();
    end

    `undef ENGINE
  end

endmodule
