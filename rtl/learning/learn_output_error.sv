// An output neuron's error: X - T at every step, or else the count error.
module learn_output_error
  import samnet_pkg::*;
(
    input  logic              timed_errors_i,
    input  logic              decoded_i,     // past the settling steps
    input  logic              last_step_i,
    input  logic              spike_i,
    input  logic              teacher_i,
    input  logic signed [1:0] surplus_i,     // spikes fired, less spikes taught and errors given
    output logic signed [1:0] surplus_o,
    output error_t            error_o
);

  logic signed [2:0] surplus;
  logic signed [2:0] slack;  // one spike early or late is no error until the count is final
  logic counting;

  assign counting = !timed_errors_i && decoded_i;
  assign surplus = (counting ? 3'(surplus_i) : 3'sd0) + 3'(spike_i) - 3'(teacher_i);
  assign slack = 3'(counting && !last_step_i);

  assign error_o.too_many = (timed_errors_i || decoded_i) && surplus > slack;
  assign error_o.too_few = (timed_errors_i || decoded_i) && surplus < -slack;
  assign surplus_o = counting ? 2'(surplus) - 2'(error_o.too_many) + 2'(error_o.too_few) : 2'd0;

endmodule
