// The input layer: each neuron's NFR code and trace, and the list of those that fired.
//
// It encodes one neuron a clock, up to a step ahead of the other layers. So it keeps two lists and two sets of
// traces, one for even steps and one for odd.
module folded_inputs
  import samnet_pkg::*;
#(
    parameter  int Neurons      = 10,
    parameter  int Tc           = 20,
    parameter  int Steps        = 40,
    parameter  bit Frames       = 0,   // then each step has counts of its own, and there is no last step
    parameter  int RowBits      = 8,
    parameter  int RowWords     = 4,
    localparam int CountBits    = $clog2(Tc + 1),
    localparam int IndexBits    = index_bits(Neurons),
    localparam int PositionBits = $clog2(Neurons + 1)
) (
    input logic clk_i,

    input logic                 rewind_i,
    input logic                 load_i,
    input logic [CountBits-1:0] count_i,

    input  logic keep_phase_i,
    input  logic frame_loaded_i,
    output logic wants_frame_o,

    input logic running_i,    // through a sample
    input logic odd_step_i,   // the oldest step that has not ended
    input logic step_ends_i,

    input  logic                    list_i,
    input  logic [PositionBits-1:0] position_i,
    output logic                    present_o,
    output logic                    whole_o,
    output logic [     RowBits-1:0] row_o,

    // Learning borrows the traces' read port, and encoding waits meanwhile.
    input  logic                 learning_i,
    input  logic [IndexBits-1:0] sender_i,
    output logic [TraceBits-1:0] sender_trace_o,  // a clock later

    output trace_t event_o
);

  localparam int TraceIndexBits = index_bits(2 * Neurons);

  logic [IndexBits-1:0] next_q, neuron_q;
  logic [CountBits-1:0] loaded_count_q, count, phase, next_phase;
  logic [TraceBits-1:0] next_trace;
  logic [RowBits-1:0] row_q;
  logic [15:0] step_q;
  logic [1:0] whole;
  logic reads, next_is_last, loads_q, encodes_q, closes_q, first_step_q, has_frame_q, spike;

  // The clock after a step's last read is left out, as that neuron may be the next step's first too.
  assign reads = running_i && !learning_i && !whole[step_q[0]] && !closes_q && (has_frame_q || !Frames);
  assign wants_frame_o = !has_frame_q;
  assign next_is_last = next_q == IndexBits'(Neurons - 1);

  always_ff @(posedge clk_i) begin
    if (reads || load_i) next_q <= next_q + 1'b1;
    if (rewind_i || (reads && next_is_last)) {next_q, has_frame_q} <= '0;
    if (frame_loaded_i) has_frame_q <= 1'b1;
    neuron_q       <= next_q;
    loaded_count_q <= count_i;
    loads_q        <= load_i;
    encodes_q      <= reads;
    closes_q       <= reads && next_is_last;
    if (encodes_q) row_q <= row_q + RowBits'(RowWords);
    if (closes_q || !running_i) row_q <= '0;
    if (closes_q) {step_q, first_step_q} <= {step_q + 1'b1, 1'b0};
    if (!running_i) {step_q, first_step_q} <= {16'd0, 1'b1};
  end

  folded_ram #(.Depth(Neurons), .SliceBits(2 * CountBits)) u_codes (
      .clk_i,
      .read_address_i (next_q),
      .data_o         ({count, phase}),
      .write_i        (loads_q || encodes_q),
      .write_address_i(neuron_q),
      .data_i         (loads_q ? {loaded_count_q, keep_phase_i ? phase : CountBits'(0)} : {count, next_phase})
  );

  nfr_encoder #(.Tc(Tc)) u_encoder (
      .count_i(count),
      .phase_i(phase),
      .phase_o(next_phase),
      .spike_o(spike)
  );

  folded_ram #(.Depth(2 * Neurons), .SliceBits(TraceBits)) u_traces (
      .clk_i,
      .read_address_i (TraceIndexBits'(learning_i ? {sender_i, odd_step_i} : {next_q, !step_q[0]})),
      .data_o         (sender_trace_o),
      .write_i        (encodes_q),
      .write_address_i(TraceIndexBits'({neuron_q, step_q[0]})),
      .data_i         (next_trace)
  );

  sam_trace u_trace (
      .trace_i(first_step_q ? TraceBits'(0) : sender_trace_o),
      .spike_i(spike),
      .trace_o(next_trace)
  );

  folded_fired #(.Senders(Neurons), .RowBits(RowBits)) u_fired (
      .clk_i,
      .empty_i     (running_i ? 2'(step_ends_i) << odd_step_i : 2'b11),
      .whole_o     (whole),
      .write_list_i(step_q[0]),
      .senders_i   (encodes_q),
      .spikes_i    (spike),
      .rows_i      (row_q),
      .close_i     (closes_q),
      .read_list_i (list_i),
      .position_i,
      .present_o,
      .row_o
  );

  assign whole_o = whole[list_i];

  // Encoding runs on past the sample's last step, which is cheaper than counting steps twice.
  assign event_o = trace_event(
      encodes_q && running_i && (Frames || step_q < 16'(Steps)), TraceNeuron, step_q, 32'(neuron_q), 32'(spike));

endmodule
