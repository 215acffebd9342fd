// Eq. 29 for one neuron, without its division.
//
// Starting from 0, the phase is -step·count mod Tc. That is below the count exactly at the steps
// ⌊m·Tc/count⌋, and is 0 again after Tc steps, so the second window repeats the first.
module nfr_encoder #(
    parameter  int Tc        = 20,
    localparam int CountBits = $clog2(Tc + 1)
) (
    input  logic [CountBits-1:0] count_i,  // spikes in a window, 0 to Tc
    input  logic [CountBits-1:0] phase_i,
    output logic [CountBits-1:0] phase_o,
    output logic                 spike_o
);

  logic [CountBits-1:0] difference;

  assign {spike_o, difference} = {1'b0, phase_i} - {1'b0, count_i};
  assign phase_o = spike_o ? difference + CountBits'(Tc) : difference;

endmodule
