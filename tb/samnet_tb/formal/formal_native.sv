// The core behind its bus, under any host that follows formal_access, with a reset at any clock.
// Nothing is assumed of the streams, and registers without a reset power up with any value.
// The assertions that the RTL makes about itself are proved along with these.
module formal_native
  import samnet_pkg::*;
#(
    parameter int Inputs        = 1,
    parameter int Hidden1       = 2,
    parameter int Hidden2       = 0,
    parameter int Outputs       = 1,
    parameter int Tc            = 1,
    parameter int Settle        = Tc,
    parameter int Frames        = 0,
    parameter int WeightBits    = 14,
    parameter int Lanes         = 1,
    parameter int Circuits      = 1,
    parameter int SinglePort    = 0,
    parameter int Followed      = 0   // the mask of the bits of each value that are followed to the host
) (
    input logic                   clk_i,
    input logic                   rst_ni,
    input logic [   BeatBits-1:0] s_axis_tdata,
    input logic                   s_axis_tlast,
    input logic                   s_axis_tvalid,
    input logic                   m_axis_tready,
    input logic                   open_i,
    input logic                   access_i,
    input logic                   write_i,
    input logic [AddressBits-1:0] address_i,
    input logic [           31:0] write_data_i,
    input logic [            3:0] write_strobes_i
);

  localparam int Layers = layers_of(Hidden2, 0);
  localparam sizes_t Sizes = sizes_of(Inputs, Hidden1, Hidden2, 0, Outputs);
  localparam int Parameters = parameters_below(Sizes, Layers + 1);
  localparam int Channels = trace_channels(Sizes, Layers, Lanes);
  localparam int StatusWord = 6, FirstLayerWord = 12, FirstParameterWord = 'h400;

  logic [BeatBits-1:0] m_axis_tdata;
  logic [31:0] read_data_o;
  logic s_axis_tready, m_axis_tlast, m_axis_tvalid, done_o, refused_o, trace_begins_o, trace_ends_o;
  trace_t trace_o[Channels];

  samnet_native #(
      .Inputs       (Inputs),
      .Hidden1      (Hidden1),
      .Hidden2      (Hidden2),
      .Outputs      (Outputs),
      .InputNc      (1),
      .OutputNc     (1),
      .Tc           (Tc),
      .Settle       (Settle),
      .Frames       (Frames),
      .FracBits     (WeightBits - 2),
      .WeightBits   (WeightBits),
      .PotentialBits(WeightBits + 2),
      .Lanes        (Lanes),
      .Circuits     (Circuits),
      .SinglePort   (SinglePort)
  ) u_core (.*);

  formal_access #(.Asserted(0)) host (.done_i(done_o), .*);

  logic [1:0] awake_q = '0;

  always_ff @(posedge clk_i) awake_q <= {awake_q[0], 1'b1};
  always_comb assume (awake_q[0] || !rst_ni);

`ifdef SAMNET_COVERS
  // Any one way to reach a cover will do, and a timetable saves most of the search: a packet to be rejected,
  // then accesses, then a packet with targets. No proof assumes this.
  localparam int Sent = 32, Beats = Frames + Inputs + Outputs;

  logic [7:0] clock_q = '0, beats_q = '0;

  always_ff @(posedge clk_i) begin
    clock_q <= clock_q + 1'b1;
    beats_q <= beats_q + (clock_q >= Sent && s_axis_tvalid && s_axis_tready);
  end

  always_comb begin
    assume (rst_ni == awake_q[0] && m_axis_tready && open_i == access_i && (clock_q < Sent || !access_i));
    assume (s_axis_tvalid == (clock_q == 1 || (clock_q >= Sent && beats_q < Beats)));
    assume (s_axis_tlast == (clock_q == 1 || beats_q == Beats - 1));
    assume (clock_q != 1 || s_axis_tdata == '1);
  end
`endif

  logic [AddressBits-3:0] word;
  logic beat, rejection, read, written;

  assign word = address_i[AddressBits-1:2];
  assign beat = s_axis_tvalid && s_axis_tready;
  assign rejection = m_axis_tdata == '1;
  assign read = rst_ni && access_i && done_o && !refused_o && !write_i;
  assign written = rst_ni && access_i && done_o && !refused_o && write_i;

  logic training_q = 1'b0;

  if (Frames != 0) begin : of_frames
    // From a header that asks for learning until the packet's last result.
    logic in_packet_q = 1'b0;

    always_ff @(posedge clk_i) begin
      if (m_axis_tvalid && !in_packet_q) training_q <= 1'b0;
      if (beat && !in_packet_q) training_q <= s_axis_tdata[0];
      if (beat) in_packet_q <= !s_axis_tlast;
      if (!rst_ni) {training_q, in_packet_q} <= '0;
    end
  end else begin : of_rows
    // From the last beat of a packet with targets until its result.
    logic [$clog2(Inputs+1)-1:0] inputs_q = '0;

    always_ff @(posedge clk_i) begin
      if (m_axis_tvalid) training_q <= 1'b0;
      if (beat && s_axis_tlast) {training_q, inputs_q} <= {inputs_q == Inputs, $bits(inputs_q)'(0)};
      else if (beat && inputs_q != Inputs) inputs_q <= inputs_q + 1'b1;
      if (!rst_ni) {training_q, inputs_q} <= '0;
    end
  end

  for (genvar n = 1; n <= Layers; n++) begin : layer
    localparam int First = parameters_below(Sizes, n), End = parameters_below(Sizes, n + 1);

    logic learns_q = 1'b1;  // as the host last set it

    always_ff @(posedge clk_i) begin
      if (written && word == FirstLayerWord + n - 1) learns_q <= write_data_i[0];
      if (!rst_ni) learns_q <= 1'b1;
    end

    for (genvar index = First; index < End; index++) begin : value
      logic chosen;

      assign chosen = word == FirstParameterWord + index;

      formal_held_value #(
          .Index   (index),
          .Channels(Channels),
          .Followed(Followed),
          .Zeroed  (SinglePort == 0),
          .Covered (index == End - 1)
      ) check (
          .clk_i,
          .waking_i    (!awake_q[1]),
          .trace_i     (trace_o),
          .learning_i  (training_q && learns_q),
          .writing_i   (access_i && write_i && chosen),
          .written_i   (written && chosen),
          .write_data_i,
          .read_i      (read && chosen),
          .read_data_i (read_data_o)
      );
    end

    always_comb begin
      trains_with_learning_off : cover (rst_ni && training_q && !learns_q && m_axis_tvalid && !rejection);
    end
  end

  if (SinglePort != 0) begin : loading
    logic loaded_q = 1'b0, refused_q = 1'b0;

    always_ff @(posedge clk_i) begin
      if (written && word == FirstParameterWord + Parameters - 1) loaded_q <= 1'b1;
      if (rst_ni && m_axis_tvalid && !loaded_q) refused_q <= 1'b1;
    end

    always_comb begin
      if (rst_ni) begin
        nothing_runs_until_loaded : assert (loaded_q || !(trace_begins_o || (m_axis_tvalid && !rejection)));
        status_shows_unloaded : assert (!(read && word == StatusWord) || read_data_o[1] == !loaded_q);
        runs_once_loaded : cover (refused_q && m_axis_tvalid && !rejection);
      end
    end
  end

endmodule
