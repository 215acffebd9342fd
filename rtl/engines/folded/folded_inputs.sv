// The input layer: keeps each neuron's NFR state and gives a step's spikes, one a clock.
module folded_inputs
  import samnet_pkg::*;
#(
    parameter  int Neurons   = 10,
    parameter  int Tc        = 20,
    localparam int CountBits = $clog2(Tc + 1)
) (
    input logic clk_i,
    input logic rst_ni,

    input logic                 rewind_i,
    input logic                 load_i,
    input logic [CountBits-1:0] count_i,

    input  logic encode_i,  // begin a step
    output logic busy_o,

    output logic valid_o,
    output logic last_o,
    output logic spike_o
);

  localparam int IndexBits = index_bits(Neurons);

  logic [CountBits-1:0] count, phase, next_phase;
  logic [IndexBits-1:0] neuron_q;
  logic spike, last;

  assign last = neuron_q == IndexBits'(Neurons - 1);

  folded_ring #(.Depth(Neurons), .Bits(2 * CountBits)) u_codes (
      .clk_i,
      .rewind_i (rewind_i || !rst_ni),
      .advance_i(load_i || busy_o),
      .write_i  (load_i || busy_o),
      .data_i   (load_i ? {count_i, CountBits'(0)} : {count, next_phase}),
      .data_o   ({count, phase})
  );

  nfr_encoder #(.Tc(Tc)) u_encoder (
      .count_i(count),
      .phase_i(phase),
      .phase_o(next_phase),
      .spike_o(spike)
  );

  always_ff @(posedge clk_i) begin
    busy_o   <= rst_ni && (encode_i || (busy_o && !last));
    neuron_q <= busy_o ? neuron_q + 1'b1 : '0;
    valid_o  <= rst_ni && busy_o;
    last_o   <= last;
    spike_o  <= spike;
  end

endmodule
