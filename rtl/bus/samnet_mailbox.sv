// Lets a processor send samples and take results through four registers. See docs/registers.md.
//
// It stands between a bus port and the core, and passes every other access on. The core belongs to the
// streams or to the registers from a packet's first beat until its result's last, so the two never mix.
// A sequence's running answers go the same way. While one waits, the core takes no beat, so the register refuses it.
module samnet_mailbox
  import samnet_pkg::*;
(
    input  logic clk_i,
    input  logic rst_ni,
    output logic irq_o,   // high while a result waits for the processor, if enabled

    // From the bus port
    input  logic                   open_i,
    input  logic                   access_i,
    input  logic                   write_i,
    input  logic [AddressBits-1:0] address_i,
    input  logic [     BeatBits:0] write_data_i,
    input  logic [            3:0] write_strobes_i,
    output logic                   done_o,
    output logic                   refused_o,
    output logic [           31:0] read_data_o,

    // The design's streams
    input  logic [BeatBits-1:0] sample_i,
    input  logic                sample_last_i,
    input  logic                sample_valid_i,
    output logic                sample_ready_o,
    output logic                result_valid_o,
    input  logic                result_ready_i,

    // To the core
    output logic                core_open_o,
    output logic                core_access_o,
    input  logic                core_done_i,
    input  logic                core_refused_i,
    input  logic [        31:0] core_read_data_i,
    output logic [BeatBits-1:0] core_sample_o,
    output logic                core_sample_last_o,
    output logic                core_sample_valid_o,
    input  logic                core_sample_ready_i,
    input  logic [BeatBits-1:0] core_result_i,
    input  logic                core_result_last_i,
    input  logic                core_result_valid_i,
    output logic                core_result_ready_o
);

  localparam int Base = 'h80;
  localparam logic [1:0] Mailbox = 0, Sample = 1, Result = 2, Interrupt = 3;

  logic stream_owns_q, host_owns_q;
  logic sent_q;  // the owner's packet is whole
  logic claimed_q, answered_q, enabled_q;

  logic ours, accepting, refused, proceeds, puts, has_code;
  logic [1:0] register;
  logic [BeatBits+1:0] register_data;

  assign ours = address_i >> 4 == AddressBits'(Base >> 4);
  assign register = address_i[3:2];
  assign accepting = host_owns_q && !sent_q && !core_result_valid_i && !answered_q;
  assign has_code = host_owns_q && core_result_valid_i;
  assign refused = write_i ? write_strobes_i != '1 || register == Result || (register == Sample && !accepting)
                           : register == Sample;
  assign proceeds = access_i && ours && !refused;
  assign puts = proceeds && register == Sample;

  always_comb begin
    register_data = '0;
    if (register == Mailbox) register_data[2:0] = {answered_q, accepting, claimed_q};
    if (register == Result && has_code) register_data = {1'b1, core_result_last_i, core_result_i};
    if (register == Interrupt) register_data[0] = enabled_q;
  end

  assign core_open_o = open_i && !ours;
  assign core_access_o = access_i && !ours;
  assign done_o = ours ? !puts || core_sample_ready_i : core_done_i;
  assign refused_o = ours ? refused : core_refused_i;
  assign read_data_o = ours ? 32'(register_data) : core_read_data_i;

  assign {core_sample_last_o, core_sample_o} = stream_owns_q ? {sample_last_i, sample_i} : write_data_i;
  assign core_sample_valid_o = stream_owns_q ? sample_valid_i && !sent_q : puts;
  assign sample_ready_o = stream_owns_q && !sent_q && core_sample_ready_i;
  assign result_valid_o = stream_owns_q && core_result_valid_i;
  assign core_result_ready_o = stream_owns_q ? result_ready_i : proceeds && register == Result;
  assign irq_o = answered_q && enabled_q;

  always_ff @(posedge clk_i) begin
    if (!stream_owns_q && !host_owns_q) begin
      if (claimed_q) host_owns_q <= 1'b1;
      else if (sample_valid_i) stream_owns_q <= 1'b1;
    end
    if (core_sample_valid_o && core_sample_ready_i && core_sample_last_o) sent_q <= 1'b1;
    if (has_code) answered_q <= 1'b1;
    if (proceeds && write_i && register == Mailbox && write_data_i[0]) claimed_q <= 1'b1;
    if (proceeds && write_i && register == Interrupt) enabled_q <= write_data_i[0];
    if (core_result_valid_i && core_result_ready_o && core_result_last_i) begin
      answered_q <= 1'b0;
      if (sent_q) {stream_owns_q, host_owns_q, sent_q} <= '0;
      if (sent_q && host_owns_q) claimed_q <= 1'b0;
    end
    if (!rst_ni) {stream_owns_q, host_owns_q, sent_q, claimed_q, answered_q, enabled_q} <= '0;
  end

endmodule
