// Sums each sample's events on the trace port into the signature of model/samnet/reference/signature.py.
// It also lists the events, so that record.py can find the first wrong one when the signature differs.
module samnet_trace_monitor
  import samnet_pkg::*;
#(
    parameter sizes_t Sizes    = '1,
    parameter int     Layers   = 2,
    parameter int     Steps    = 40,
    parameter bit     Frames   = 0,   // a sample has any number of steps, which take the keys in turn
    parameter int     Channels = 1
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  trace_t      trace_i[Channels],
    input  logic        begins_i,
    input  logic        ends_i,
    output logic        ran_o = 1'b0,  // for one clock after each sample, or after its first X
    output logic [63:0] signature_o,
    input  logic        dump_i         // a rising edge writes the list to samnet_record.hex
);

  localparam int Neurons = size_of(Sizes, 0) + neurons_below(Sizes, Layers + 1);
  localparam int Parameters = parameters_below(Sizes, Layers + 1);

  logic [63:0] step_key[Steps], column_key[Neurons+Parameters];

  // The parameters as the port has reported them, and the signature's first term for those values.
  int shadow[Parameters];
  logic [63:0] shadow_sum = '0;

  longint written_in[Parameters];  // a step, counted through all samples
  longint first_step = 1;
  int latest_step = 0;  // of a sequence, whose steps outgrow the port's 16 bits
  logic [63:0] signature = '0;
  logic running = 1'b0;
  logic given_up = 1'b0;  // on a sample with an X, before that spreads and hides where it began

  // This sample's events: the step, the column, the value, and the value that a write replaced.
  logic [127:0] listed[$];

  function automatic logic [63:0] split_mix(input int number);
    logic [63:0] key;
    key = (64'(number) + 1) * 64'h9E3779B97F4A7C15;
    key = (key ^ (key >> 30)) * 64'hBF58476D1CE4E5B9;
    key = (key ^ (key >> 27)) * 64'h94D049BB133111EB;
    return (key ^ (key >> 31)) | 64'd1;
  endfunction

  initial begin
    for (int step = 0; step < Steps; step++) step_key[step] = split_mix(step);
    for (int column = 0; column < Neurons + Parameters; column++) begin
      column_key[column] = split_mix(Steps + column);
    end
  end

  function automatic logic [63:0] key_of(input int step);
    return step_key[Frames ? (step & 'hffff) % Steps : step];
  endfunction

  task automatic note_neuron(input int step, input int index, input logic signed [31:0] value);
    signature += key_of(step) * column_key[index] * (64'(value) + 64'h1_0000_0000);
    listed.push_back({step, index, value, 32'd0});
  endtask

  task automatic note_write(input int step, input int index, input logic signed [31:0] value);
    logic [63:0] key;
    int earlier;
    key = column_key[Neurons+index];
    earlier = shadow[index];
    shadow[index] = value;  // which loses an X, so that it spoils only this sample
    shadow_sum += key * (64'(shadow[index]) - 64'(earlier));
    if (running) begin
      signature += key_of(step) * key * (64'(value) - 64'(earlier));
      if (written_in[index] == first_step + 64'(step)) signature += 64'h1_0000_0000;  // spoilt on purpose
      written_in[index] = first_step + 64'(step);
      listed.push_back({step, Neurons + index, value, earlier});
    end
  endtask

  // A write is noted during a reset too, as the memory still takes it.
  always @(posedge clk_i) begin
    trace_t traced;
    logic is_write, possible;
    logic signed [15:0] ahead;
    int step;
    if (begins_i) begin
      {running, given_up} = 2'b10;
      signature = shadow_sum;
      first_step += 64'(Steps) + 64'(latest_step);
      latest_step = 0;
      listed.delete();
    end
    for (int channel = 0; channel < Channels; channel++) begin
      if (trace_i[channel][$bits(trace_t)-1] !== 1'b0) begin  // valid, which Icarus cannot select by name
        traced = trace_i[channel];
        is_write = traced.kind == TraceWrite;
        ahead = traced.step - 16'(latest_step);
        step = Frames ? latest_step + 32'(ahead) : 32'(traced.step);
        possible = traced.valid && traced.index < (is_write ? Parameters : Neurons)
                && (running ? (Frames ? step >= 0 && ahead <= 1 : step < Steps) : is_write);
        if (possible === 1'b1) begin
          if (Frames && running && ahead > 0) latest_step = step;
          if (is_write) note_write(step, traced.index, traced.value);
          else note_neuron(step, traced.index, traced.value);
        end else if (rst_ni && !(running && $isunknown(signature))) begin
          $fatal(1, "an impossible event on the trace port, %0s a sample: valid %b, %0s %0d, step %0d",
                 running ? "in" : "outside", traced.valid, is_write ? "parameter" : "neuron", traced.index,
                 traced.step);
        end
      end
    end
    ran_o <= rst_ni && !given_up && (ends_i || (running && $isunknown(signature)));
    given_up = rst_ni && (given_up || (running && $isunknown(signature)));
    signature_o <= signature;
    if (ends_i || !rst_ni) running = 1'b0;
  end

  // A line for each parameter as it is now, then one for each event.
  always @(posedge dump_i) begin
    int file;
    file = $fopen("samnet_record.hex", "w");
    for (int index = 0; index < Parameters; index++) $fdisplay(file, "%h", shadow[index]);
    for (int number = 0; number < listed.size(); number++) $fdisplay(file, "%h", listed[number]);
    $fclose(file);
  end

endmodule
