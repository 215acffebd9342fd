// The Wishbone port and the mailbox in front of a core. The master may do anything, even give a cycle up.
module formal_peripheral
  import samnet_pkg::*;
#(
    parameter int Frames = 0
) (
    input logic                   clk_i,
    input logic                   rst_ni,
    input logic [   BeatBits-1:0] sample_i,
    input logic                   sample_last_i,
    input logic                   sample_valid_i,
    input logic                   result_ready_i,
    input logic                   cyc_i,
    input logic                   stb_i,
    input logic                   we_i,
    input logic [AddressBits-1:0] adr_i,
    input logic [            3:0] sel_i,
    input logic [           31:0] dat_i
);

  logic [31:0] dat_o, write_data, read_data, core_read_data;
  logic [AddressBits-1:0] address;
  logic [3:0] write_strobes;
  logic [BeatBits-1:0] core_sample, result;
  logic ack_o, err_o, irq_o, sample_ready_o, result_valid_o, result_last;
  logic open, access, write, done, refused, core_open, core_access, core_done, core_refused;
  logic core_sample_last, core_sample_valid, core_sample_ready, core_result_valid, core_result_ready;

  samnet_wishbone_port u_port (
      .open_o         (open),
      .access_o       (access),
      .write_o        (write),
      .address_o      (address),
      .write_data_o   (write_data),
      .write_strobes_o(write_strobes),
      .done_i         (done),
      .refused_i      (refused),
      .data_i         (read_data),
      .*
  );

  samnet_mailbox u_mailbox (
      .open_i             (open),
      .access_i           (access),
      .write_i            (write),
      .address_i          (address),
      .write_data_i       (write_data[BeatBits:0]),
      .write_strobes_i    (write_strobes),
      .done_o             (done),
      .refused_o          (refused),
      .read_data_o        (read_data),
      .core_open_o        (core_open),
      .core_access_o      (core_access),
      .core_done_i        (core_done),
      .core_refused_i     (core_refused),
      .core_read_data_i   (core_read_data),
      .core_sample_o      (core_sample),
      .core_sample_last_o (core_sample_last),
      .core_sample_valid_o(core_sample_valid),
      .core_sample_ready_i(core_sample_ready),
      .core_result_i      (result),
      .core_result_last_i (result_last),
      .core_result_valid_i(core_result_valid),
      .core_result_ready_o(core_result_ready),
      .*
  );

  samnet_native #(
      .Inputs(1), .Hidden1(1), .Outputs(2), .InputNc(1), .OutputNc(1), .Tc(1), .Settle(0),
      .FracBits(12), .WeightBits(14), .PotentialBits(16), .Frames(Frames), .Lanes(0)
  ) u_core (
      .clk_i,
      .rst_ni,
      .s_axis_tdata   (core_sample),
      .s_axis_tlast   (core_sample_last),
      .s_axis_tvalid  (core_sample_valid),
      .s_axis_tready  (core_sample_ready),
      .m_axis_tdata   (result),
      .m_axis_tlast   (result_last),
      .m_axis_tvalid  (core_result_valid),
      .m_axis_tready  (core_result_ready),
      .open_i         (core_open),
      .access_i       (core_access),
      .write_i        (write),
      .address_i      (address),
      .write_data_i   (write_data),
      .write_strobes_i(write_strobes),
      .done_o         (core_done),
      .refused_o      (core_refused),
      .read_data_o    (core_read_data),
      .trace_o        (),
      .trace_begins_o (),
      .trace_ends_o   ()
  );

  logic powered_q = 1'b0;

  always_ff @(posedge clk_i) powered_q <= 1'b1;
  always_comb assume (powered_q || !rst_ni);

  logic beat, taken, accessed, asks, answers, core_beat;

  formal_channel #(BeatBits + 1, 0) samples (
      clk_i, rst_ni, sample_valid_i, sample_ready_o, {sample_last_i, sample_i}, beat
  );
  formal_channel #(BeatBits + 1) results (
      clk_i, rst_ni, result_valid_o, result_ready_i, {result_last, result}, taken
  );
  // An access follows the same rule: it holds, unchanged, until it is done.
  formal_channel #(AddressBits + 37) accesses (
      clk_i, rst_ni, access, done, {write, address, write_data, write_strobes}, accessed
  );

  formal_access core_accesses (
      .clk_i,
      .rst_ni,
      .open_i         (core_open),
      .access_i       (core_access),
      .write_i        (write),
      .address_i      (address),
      .write_data_i   (write_data),
      .write_strobes_i(write_strobes),
      .done_i         (core_done)
  );

  assign asks = cyc_i && stb_i;
  assign answers = ack_o || err_o;
  assign core_beat = core_sample_valid && core_sample_ready;

  // The cycle under way began the access under way, or the one that has just been done.
  logic began_q = 1'b0, accessed_q = 1'b0;
  // Whose packet the core has, and whether it is whole.
  logic streams_q = 1'b0, hosts_q = 1'b0, whole_q = 1'b0;
  logic [4:0] waited_q = '0;  // by an access to the mailbox

  always_ff @(posedge clk_i) begin
    began_q    <= asks && !answers && (began_q || !open);
    accessed_q <= accessed;
    waited_q   <= access && !done && !core_access ? waited_q + 1'b1 : '0;
    if (beat) streams_q <= 1'b1;
    if (core_beat && !beat) hosts_q <= 1'b1;
    if (core_beat && core_sample_last) whole_q <= 1'b1;
    if (core_result_valid && core_result_ready && result_last && whole_q) {streams_q, hosts_q, whole_q} <= '0;
    if (!rst_ni) {began_q, streams_q, hosts_q, whole_q, waited_q} <= '0;
  end

  always_comb begin
    if (rst_ni) begin
      one_answer_at_most : assert (!(ack_o && err_o));
      answers_its_own_cycle_once_done : assert (answers == (asks && began_q && accessed_q));
      mailbox_never_stalls_the_bus : assert (waited_q < (Frames != 0 ? 31 : 4));  // a frame waits for a step
      packets_never_mix : assert (!(streams_q && hosts_q));
      stream_beats_arrive_as_sent :
      assert (!beat || (core_beat && {core_sample_last, core_sample} == {sample_last_i, sample_i}));
      host_beats_are_writes : assert (!core_beat || beat || (accessed && write && address >> 2 == 'h21));
      streams_get_their_own_results : assert (result_valid_o == (core_result_valid && streams_q));
      no_code_is_lost :
      assert (!(core_result_valid && core_result_ready) || taken || (accessed && !write && read_data[17]));
      interrupt_means_a_result : assert (!irq_o || (hosts_q && (whole_q || Frames != 0)));
      no_beat_passes_an_interrupt : assert (!(irq_o && core_beat));

      stream_answered : cover (taken && result_last && result != '1);
      interrupt_raised : cover (irq_o && result != '1);
      if (Frames != 0) running_answer_interrupts : cover (irq_o && !whole_q);
      cycle_refused : cover (err_o);
      cycle_given_up : cover (accessed_q && asks && !answers);
    end
  end

endmodule
