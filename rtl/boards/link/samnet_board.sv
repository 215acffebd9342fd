// An exported network behind a UART. Nothing here is particular to one board.
module samnet_board
  import board_pkg::*;
  import samnet_pkg::AddressBits;
#(
    parameter int ClocksPerBit = 8,
    parameter int Store        = 1,           // 0 leaves the single-port RAMs to the core's weights
    parameter int Packed       = 0,           // 1 takes each code as a byte
    parameter int Frames       = 0,           // 1 takes packets in pieces, for a core with frames
    parameter int RequestBits  = OffsetBits,  // without a store, the slots may be smaller
    parameter int ReplyBits    = OffsetBits
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic rx_i,
    output logic tx_o,
    output logic busy_o   // a request is running
);

  // ---- The line

  logic [7:0] rx_data, tx_data, received_byte;
  logic rx_valid, tx_valid, tx_ready;
  logic received_slot, accepted, repeated, run, run_slot, finished, send, send_slot, sending;
  logic [1:0] pending, receiver_writes;
  offset_t reply_words, send_words;
  logic [15:0] receiver_address, sender_address, executor_address, executor_word, loaded_word;
  logic sender_reads, sender_loaded_q, executor_reads, executor_writes, executor_granted, executor_loaded_q;

  assign busy_o = pending != '0;

  board_uart_rx #(.ClocksPerBit(ClocksPerBit)) u_rx (
      .clk_i,
      .rst_ni,
      .rx_i,
      .data_o (rx_data),
      .valid_o(rx_valid)
  );

  board_receiver u_receiver (
      .clk_i,
      .rst_ni,
      .data_i    (rx_data),
      .valid_i   (rx_valid),
      .pending_i (pending),
      .slot_o    (received_slot),
      .accepted_o(accepted),
      .repeated_o(repeated),
      .write_o   (receiver_writes),
      .address_o (receiver_address),
      .data_o    (received_byte)
  );

  board_slots u_slots (
      .clk_i,
      .rst_ni,
      .received_slot_i(received_slot),
      .accepted_i     (accepted),
      .repeated_i     (repeated),
      .pending_o      (pending),
      .run_o          (run),
      .run_slot_o     (run_slot),
      .finished_i     (finished),
      .reply_words_i  (reply_words),
      .send_o         (send),
      .send_slot_o    (send_slot),
      .send_words_o   (send_words),
      .sending_i      (sending)
  );

  board_sender u_sender (
      .clk_i,
      .rst_ni,
      .start_i  (send),
      .slot_i   (send_slot),
      .words_i  (send_words),
      .busy_o   (sending),
      .read_o   (sender_reads),
      .address_o(sender_address),
      .loaded_i (sender_loaded_q),
      .word_i   (loaded_word),
      .data_o   (tx_data),
      .valid_o  (tx_valid),
      .ready_i  (tx_ready)
  );

  board_uart_tx #(.ClocksPerBit(ClocksPerBit)) u_tx (
      .clk_i,
      .rst_ni,
      .data_i (tx_data),
      .valid_i(tx_valid),
      .ready_o(tx_ready),
      .tx_o
  );

  // ---- The memory. The receiver cannot wait, so it goes first; then the sender; then the executor.

  logic receiving;

  assign receiving = receiver_writes != '0;
  assign executor_granted = !receiving && !sender_reads;

  always_ff @(posedge clk_i) begin
    sender_loaded_q   <= sender_reads && !receiving;
    executor_loaded_q <= executor_reads && executor_granted;
  end

  logic [15:0] address, stored_word;
  logic [1:0] writes;

  assign address = receiving ? receiver_address : sender_reads ? sender_address : executor_address;
  assign writes = receiver_writes | {2{executor_writes && executor_granted}};
  assign stored_word = receiving ? {2{received_byte}} : executor_word;

  if (Store != 0) begin : gen_store
    board_memory u_memory (
        .clk_i,
        .address_i(address),
        .write_i  (writes),
        .data_i   (stored_word),
        .data_o   (loaded_word)
    );
  end else begin : gen_buffers
    board_buffers #(.RequestBits(RequestBits), .ReplyBits(ReplyBits)) u_memory (
        .clk_i,
        .address_i(address),
        .write_i  (writes),
        .data_i   (stored_word),
        .data_o   (loaded_word)
    );
  end

  // ---- The core

  logic [15:0] m_axis_tdata;
  logic s_axis_tlast, s_axis_tvalid, s_axis_tready, m_axis_tlast, m_axis_tvalid, m_axis_tready;
  logic [AddressBits-1:0] bus_address;
  logic [31:0] s_axil_wdata, s_axil_rdata;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic s_axil_awvalid, s_axil_awready, s_axil_wvalid, s_axil_wready, s_axil_bvalid;
  logic s_axil_arvalid, s_axil_arready, s_axil_rvalid, s_axil_rready;

  localparam logic [15:0] Layout =
      16'({4'(OffsetBits - ReplyBits), 4'(OffsetBits - RequestBits), Frames != 0, Packed != 0, Store == 0, 1'b0});

  board_executor #(.Packed(Packed != 0), .Frames(Frames != 0), .Layout(Layout)) u_executor (
      .clk_i,
      .rst_ni,
      .run_i         (run),
      .slot_i        (run_slot),
      .finished_o    (finished),
      .reply_words_o (reply_words),
      .read_o        (executor_reads),
      .write_o       (executor_writes),
      .address_o     (executor_address),
      .word_o        (executor_word),
      .granted_i     (executor_granted),
      .loaded_i      (executor_loaded_q),
      .word_i        (loaded_word),
      .beat_last_o   (s_axis_tlast),
      .beat_valid_o  (s_axis_tvalid),
      .beat_ready_i  (s_axis_tready),
      .result_i      (m_axis_tdata),
      .result_last_i (m_axis_tlast),
      .result_valid_i(m_axis_tvalid),
      .result_ready_o(m_axis_tready),
      .bus_address_o (bus_address),
      .awvalid_o     (s_axil_awvalid),
      .awready_i     (s_axil_awready),
      .wdata_o       (s_axil_wdata),
      .wvalid_o      (s_axil_wvalid),
      .wready_i      (s_axil_wready),
      .bresp_i       (s_axil_bresp),
      .bvalid_i      (s_axil_bvalid),
      .arvalid_o     (s_axil_arvalid),
      .arready_i     (s_axil_arready),
      .rdata_i       (s_axil_rdata),
      .rresp_i       (s_axil_rresp),
      .rvalid_i      (s_axil_rvalid),
      .rready_o      (s_axil_rready)
  );

  samnet_network u_network (
      .s_axis_tdata (executor_word),
      .s_axil_awaddr(bus_address),
      .s_axil_araddr(bus_address),
      .s_axil_wstrb (4'hf),
      .s_axil_bready(1'b1),
      .*
  );

endmodule
