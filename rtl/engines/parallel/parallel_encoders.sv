// An NFR encoder for each of a layer's neurons. Their counts are shifted in, first neuron first.
module parallel_encoders #(
    parameter  int Neurons   = 10,
    parameter  int Tc        = 20,
    localparam int CountBits = $clog2(Tc + 1)
) (
    input  logic                 clk_i,
    input  logic                 load_i,
    input  logic                 restart_i,  // with load_i: the phases too
    input  logic [CountBits-1:0] count_i,
    input  logic                 advance_i,
    output logic [  Neurons-1:0] spikes_o    // the current step's
);

  logic [Neurons*CountBits-1:0] counts_q, phases_d, phases_q;

  for (genvar neuron = 0; neuron < Neurons; neuron++) begin : gen_neuron
    nfr_encoder #(.Tc(Tc)) u_encoder (
        .count_i(counts_q[neuron*CountBits+:CountBits]),
        .phase_i(phases_q[neuron*CountBits+:CountBits]),
        .phase_o(phases_d[neuron*CountBits+:CountBits]),
        .spike_o(spikes_o[neuron])
    );
  end

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      counts_q <= (Neurons * CountBits)'({count_i, counts_q} >> CountBits);
      if (restart_i) phases_q <= '0;
    end else if (advance_i) begin
      phases_q <= phases_d;
    end
  end

endmodule
