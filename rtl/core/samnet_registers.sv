// The register map of samnet.rdl: identity, settings, counters, and the window on the weights.
module samnet_registers
  import samnet_pkg::*;
#(
    parameter  logic [6*32-1:0] ShapeWords    = '0,
    parameter  setting_words_t  ResetSettings = DefaultSettings,
    parameter  int              Parameters    = 645,
    parameter  int              WeightBits    = 18,
    parameter  bit              NeedsLoading  = 0,  // the weights do not power up with known values
    localparam int              IndexBits     = index_bits(Parameters)
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                   access_i,
    input  logic                   write_i,
    input  logic [AddressBits-1:0] address_i,
    input  logic [           31:0] write_data_i,
    input  logic [            3:0] write_strobes_i,
    output logic                   done_o,
    output logic                   refused_o,
    output logic [           31:0] read_data_o,

    input logic            busy_i,        // a sample is running
    input logic            receiving_i,   // a sequence, which may never end, so what would wait is refused
    input logic            learns_i,      // a sample with targets starts
    input logic [4*32-1:0] counters_i,
    input logic            dither_next_i,

    output logic                unloaded_o,
    output settings_t           settings_o,
    output all_layer_settings_t layers_o,

    // A weight or a threshold. The request holds until parameter_done_i.
    output logic                         parameter_request_o,
    output logic        [ IndexBits-1:0] parameter_index_o,
    input  logic                         parameter_done_i,
    input  logic signed [WeightBits-1:0] parameter_i
);

  // Word addresses.
  localparam logic [4:0] Id = 0, Shape = 1, Status = 6, Steps = 7, Rule = 8, Neuron = 9;
  localparam logic [4:0] DitherMask = 10, DitherState = 11, Layer = 12, Counters = 16, Saved = 20;
  localparam int Window = 'h400;

  localparam int WordBits = AddressBits - 2;
  localparam int SpanBits = $clog2(Window + Parameters + 1);

  struct packed {logic random_rounding, binary_teacher, fixed_level, timed_errors, paper;} rule_q;
  logic [RoundingBits-1:0] rounding_q;
  logic [SettingBits-1:0] reset_q, window_q;
  logic [LevelBits-1:0] mask_q, level_d, level_q;
  logic [15:0] dither_d, dither_q;
  logic loaded_q, learned_q;

  logic [WordBits-1:0] word;
  logic [4:0] register;
  logic in_registers, in_window, readable, writable, value_fits;
  logic decoded_q, in_window_q, may_proceed, store;
  logic [31:0] register_data, layer_data, counter_data;
  layer_settings_t layer;

  assign word = WordBits'(address_i >> 2);
  assign register = word[4:0];
  assign in_registers = word[WordBits-1:5] == '0;
  // Comparing only the bits that the window spans keeps the carry chains short.
  assign in_window = word >> SpanBits == '0 && word >> $clog2(Window) != '0
                  && SpanBits'(word) <= SpanBits'(Window + Parameters - 1);
  assign layer = layers_o[register[1:0]];
  assign layer_data = 32'({layer.threshold_rate, 8'({layer.fast, layer.rate}), 8'(layer.learn)});
  assign counter_data = counters_i[{register[1:0], 5'd0}+:32];

  always_comb begin
    readable = 1'b1;
    register_data = '0;
    case (register)
      Id: register_data = "SAM1";
      Shape + 5'd0: register_data = ShapeWords[0*32+:32];
      Shape + 5'd1: register_data = ShapeWords[1*32+:32];
      Shape + 5'd2: register_data = ShapeWords[2*32+:32];
      Shape + 5'd3: register_data = ShapeWords[3*32+:32];
      Shape + 5'd4: register_data = ShapeWords[4*32+:32];
      Status: register_data = 32'({learned_q, unloaded_o, busy_i});
      Steps: register_data = ShapeWords[5*32+:32];
      Rule: register_data = 32'(rule_q);
      Neuron: register_data = 32'({window_q, reset_q});
      DitherMask: register_data = 32'(mask_q);
      DitherState: register_data = 32'(dither_q);
      Layer, Layer + 5'd1, Layer + 5'd2, Layer + 5'd3: register_data = layer_data;
      Counters, Counters + 5'd1, Counters + 5'd2, Counters + 5'd3: register_data = counter_data;
      Saved: register_data = 32'(!learned_q);
      default: readable = 1'b0;
    endcase
  end

  assign writable = (register >= Rule && register < Counters) || register == Saved;
  assign value_fits = write_data_i[31:WeightBits-1] == '0 || write_data_i[31:WeightBits-1] == '1;

  // An access is decoded in its first clock. Only a register read may then overtake a running sample.
  always_ff @(posedge clk_i) begin
    decoded_q <= access_i && !done_o && rst_ni;
    in_window_q <= in_window;
    parameter_index_o <= IndexBits'(word - WordBits'(Window));
    refused_o <= write_i ?
        write_strobes_i != '1 || !(in_window ? value_fits : in_registers && writable) || receiving_i :
        !(in_window ? !receiving_i : in_registers && readable);
  end

  assign may_proceed = decoded_q && (!busy_i || receiving_i || !(write_i || in_window_q));
  assign parameter_request_o = may_proceed && in_window_q && !refused_o;
  assign done_o = parameter_request_o ? parameter_done_i : may_proceed;
  assign store = may_proceed && write_i && !in_window_q && !refused_o;
  assign read_data_o = refused_o ? '0 : in_window_q ? 32'(parameter_i) : register_data;

  learn_dither u_dither (
      .fixed_level_i(rule_q.paper || rule_q.fixed_level),
      .mask_i       (mask_q),
      .state_i      (dither_q),
      .level_o      (level_d),
      .state_o      (dither_d)
  );

  always_ff @(posedge clk_i) begin
    level_q <= level_d;
    rounding_q <= rule_q.random_rounding ? dither_q[15-:RoundingBits] : RoundingBits'(1 << (RoundingBits - 1));
    if (dither_next_i) dither_q <= dither_d;
    if (store && register == Rule) rule_q <= write_data_i[4:0];
    if (store && register == Neuron) {window_q, reset_q} <= write_data_i[15:0];
    if (store && register == DitherMask) mask_q <= write_data_i[LevelBits-1:0];
    if (store && register == DitherState) dither_q <= write_data_i[15:0];
    if (!rst_ni) begin
      rule_q              <= ResetSettings[0*32+:5];
      {window_q, reset_q} <= ResetSettings[1*32+:16];
      mask_q              <= ResetSettings[2*32+:LevelBits];
      dither_q            <= ResetSettings[3*32+:16];
    end
  end

  for (genvar n = 0; n < MaxLayers; n++) begin : gen_layer
    localparam logic [31:0] ResetWord = ResetSettings[(4+n)*32+:32];

    layer_settings_t layer_q;

    always_ff @(posedge clk_i) begin
      if (store && register == Layer + 5'(n)) begin
        layer_q <= {write_data_i[0], write_data_i[12:8], write_data_i[20:16]};
      end
      if (!rst_ni) layer_q <= {ResetWord[0], ResetWord[12:8], ResetWord[20:16]};
    end

    assign layers_o[n] = layer_q;
  end

  assign settings_o.timed_errors = rule_q.paper || rule_q.timed_errors;
  assign settings_o.binary_teacher = rule_q.paper || rule_q.binary_teacher;
  assign settings_o.reset = reset_q;
  assign settings_o.window = window_q;
  assign settings_o.level = level_q;
  assign settings_o.rounding = rounding_q;

  logic loads_last;

  assign loads_last =
      parameter_request_o && parameter_done_i && write_i && parameter_index_o == IndexBits'(Parameters - 1);

  // Weights keep their values through reset, so these do too.
  initial {loaded_q, learned_q} = '0;

  always @(posedge clk_i) begin
    if (rst_ni) begin
      if (loads_last) {loaded_q, learned_q} <= 2'b10;
      if (store && register == Saved) learned_q <= !write_data_i[0];
      if (learns_i) learned_q <= 1'b1;
    end
  end

  assign unloaded_o = NeedsLoading && !loaded_q;

endmodule
