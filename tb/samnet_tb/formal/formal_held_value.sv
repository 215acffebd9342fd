// One weight or threshold, as the trace port and the host see it. No name inside the engine is used.
//
// The port may report a write only while the value's layer learns or the host writes it. The host always reads
// what was last reported, so a write that goes unreported fails here, wherever in the engine it is made.
module formal_held_value
  import samnet_pkg::*;
#(
    parameter int Index    = 0,
    parameter int Channels = 4,
    parameter int Followed = 0,  // the mask of the bits that are followed to the host
    parameter bit Zeroed   = 1,  // at power-up
    parameter bit Covered  = 0
) (
    input logic        clk_i,
    input logic        waking_i,  // the engine's registers still hold anything, or have just done so
    input trace_t      trace_i     [Channels],
    input logic        learning_i,
    input logic        writing_i,
    input logic        written_i,
    input logic [31:0] write_data_i,
    input logic        read_i,
    input logic [31:0] read_data_i
);

  logic [31:0] value, value_q = '0;
  logic known_q = Zeroed, learning_q = 1'b0, writing_q = 1'b0;
  logic reported, any_reported;

  always_comb begin
    {reported, any_reported, value} = {2'b00, value_q};
    for (int channel = 0; channel < Channels; channel++) begin
      if (trace_i[channel].valid && trace_i[channel].kind == TraceWrite) begin
        any_reported = 1'b1;
        if (trace_i[channel].index == Index) {reported, value} = {1'b1, trace_i[channel].value & Followed};
      end
    end
  end

  always_ff @(posedge clk_i) begin
    {learning_q, writing_q, value_q} <= {learning_i, writing_i, value};
    if (reported) known_q <= 1'b1;
    if (waking_i && any_reported) known_q <= 1'b0;
  end

  always_comb begin
    // An engine may report a write in the clock after it.
    holds : assert (!reported || waking_i || learning_i || learning_q || writing_i || writing_q);
    if (Followed != 0) begin
      is_read_as_reported : assert (!(read_i && known_q) || (read_data_i & Followed) == value_q);
      is_stored_as_written : assert (!written_i || ((reported || known_q) && value == (write_data_i & Followed)));
    end
    if (Covered) learns : cover (reported && learning_i && !waking_i);
    if (Covered && Followed != 0) read_after_a_write : cover (read_i && known_q && value_q != '0);
  end

endmodule
