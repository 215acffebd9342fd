// The trace of a sending neuron, eq. 17: H(t) = a·H(t-1) + X(t).
module sam_trace
  import samnet_pkg::*;
(
    input  logic [TraceBits-1:0] trace_i,
    input  logic                 spike_i,
    output logic [TraceBits-1:0] trace_o
);

  logic signed [TraceBits:0] leaked;

  sam_leak #(.Bits(TraceBits + 1)) u_leak (
      .value_i({1'b0, trace_i}),
      .value_o(leaked)
  );

  assign trace_o = TraceBits'(leaked + ((TraceBits + 1)'(spike_i) << TraceFracBits));

endmodule
