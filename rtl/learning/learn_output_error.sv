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

  logic counting, ahead, behind, owes, is_owed, above, below;

  // Written without sums, which would put three carry chains in a row.
  assign counting = !timed_errors_i && decoded_i;
  assign ahead = spike_i && !teacher_i;
  assign behind = teacher_i && !spike_i;
  assign owes = counting && surplus_i == 2'sd1;
  assign is_owed = counting && surplus_i == -2'sd1;

  // The sign of the surplus with this step in it.
  assign above = ahead ? !is_owed : owes && !behind;
  assign below = behind ? !owes : is_owed && !ahead;

  // One spike early or late is no error until the count is final.
  logic strict;

  assign strict = timed_errors_i || (decoded_i && last_step_i);
  assign error_o.too_many = strict ? above : ahead && owes;
  assign error_o.too_few = strict ? below : behind && is_owed;
  assign surplus_o = !counting ? 2'sd0
                   : !last_step_i ? {below, above || below}
                   : {behind && is_owed, (ahead && owes) || (behind && is_owed)};

endmodule
