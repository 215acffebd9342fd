// The whole core's handshakes, under any host that follows AXI, with a reset at any clock.
// Registers without a reset power up with any value.
module formal_axi
  import samnet_pkg::*;
#(
    parameter int Inputs        = 1,
    parameter int Hidden1       = 2,
    parameter int Hidden2       = 0,
    parameter int Hidden3       = 0,
    parameter int Outputs       = 1,
    parameter int InputNc       = 1,
    parameter int OutputNc      = 1,
    parameter int Tc            = 1,
    parameter int Settle        = Tc,
    parameter int Frames        = 0,
    parameter int FracBits      = 12,
    parameter int WeightBits    = 14,
    parameter int PotentialBits = 16,
    parameter int Lanes         = 1,
    parameter int Circuits      = 1
) (
    input logic                   clk_i,
    input logic                   rst_ni,
    input logic [   BeatBits-1:0] s_axis_tdata,
    input logic                   s_axis_tlast,
    input logic                   s_axis_tvalid,
    input logic                   m_axis_tready,
    input logic [AddressBits-1:0] s_axil_awaddr,
    input logic                   s_axil_awvalid,
    input logic [           31:0] s_axil_wdata,
    input logic [            3:0] s_axil_wstrb,
    input logic                   s_axil_wvalid,
    input logic                   s_axil_bready,
    input logic [AddressBits-1:0] s_axil_araddr,
    input logic                   s_axil_arvalid,
    input logic                   s_axil_rready
);

  logic [BeatBits-1:0] m_axis_tdata;
  logic [31:0] s_axil_rdata;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic s_axis_tready, m_axis_tlast, m_axis_tvalid;
  logic s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;

  samnet_core #(
      .Inputs       (Inputs),
      .Hidden1      (Hidden1),
      .Hidden2      (Hidden2),
      .Hidden3      (Hidden3),
      .Outputs      (Outputs),
      .InputNc      (InputNc),
      .OutputNc     (OutputNc),
      .Tc           (Tc),
      .Settle       (Settle),
      .Frames       (Frames),
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .Lanes        (Lanes),
      .Circuits     (Circuits)
  ) u_core (.*);

  logic powered_q = 1'b0;

  always_ff @(posedge clk_i) powered_q <= 1'b1;
  always_comb assume (powered_q || !rst_ni);

  logic beat, aw, w, ar;  // handshakes
  logic rejection;

  assign rejection = m_axis_tdata == '1;

  formal_channel #(BeatBits + 1, 0) samples (
      clk_i, rst_ni, s_axis_tvalid, s_axis_tready, {s_axis_tlast, s_axis_tdata}, beat
  );
  formal_channel #(AddressBits, 0) write_address (
      clk_i, rst_ni, s_axil_awvalid, s_axil_awready, s_axil_awaddr, aw
  );
  formal_channel #(36, 0) write_data (
      clk_i, rst_ni, s_axil_wvalid, s_axil_wready, {s_axil_wstrb, s_axil_wdata}, w
  );
  formal_channel #(AddressBits, 0) read_address (
      clk_i, rst_ni, s_axil_arvalid, s_axil_arready, s_axil_araddr, ar
  );

  formal_access accesses (
      .clk_i,
      .rst_ni,
      .open_i         (u_core.u_native.open_i),
      .access_i       (u_core.u_native.access_i),
      .write_i        (u_core.u_native.write_i),
      .address_i      (u_core.u_native.address_i),
      .write_data_i   (u_core.u_native.write_data_i),
      .write_strobes_i(u_core.u_native.write_strobes_i),
      .done_i         (u_core.u_native.done_o)
  );

  logic result, b, r;

  formal_channel #(BeatBits + 1) results (
      clk_i, rst_ni, m_axis_tvalid, m_axis_tready, {m_axis_tlast, m_axis_tdata}, result
  );
  formal_channel #(2) write_response (clk_i, rst_ni, s_axil_bvalid, s_axil_bready, s_axil_bresp, b);
  formal_channel #(34) read_response (
      clk_i, rst_ni, s_axil_rvalid, s_axil_rready, {s_axil_rresp, s_axil_rdata}, r
  );

  // Taken and not yet answered.
  logic [1:0] packets_q = '0, addresses_q = '0, data_q = '0, reads_q = '0;
  logic [$clog2(Outputs+1)-1:0] beats_q = '0;
  logic running_q = 1'b0;  // inside a packet of frames, which may ask for running answers

  always_ff @(posedge clk_i) begin
    packets_q   <= packets_q + 2'(beat && s_axis_tlast) - 2'(result && m_axis_tlast && !running_q);
    addresses_q <= addresses_q + 2'(aw) - 2'(b);
    data_q      <= data_q + 2'(w) - 2'(b);
    reads_q     <= reads_q + 2'(ar) - 2'(r);
    if (result) beats_q <= m_axis_tlast ? '0 : beats_q + 1'b1;
    if (beat) running_q <= Frames != 0 && !s_axis_tlast;
    if (!rst_ni) {packets_q, addresses_q, data_q, reads_q, beats_q, running_q} <= '0;
  end

  always_comb begin
    if (rst_ni) begin
      one_at_a_time : assert (packets_q < 2 && addresses_q < 2 && data_q < 2 && reads_q < 2);
      result_follows_a_packet : assert (!m_axis_tvalid || packets_q != 0 || (running_q && !rejection));
      no_beat_overtakes_a_result : assert (!beat || !(m_axis_tvalid || beats_q != 0 || packets_q != 0));
      result_has_its_length :
      assert (!m_axis_tvalid || m_axis_tlast == (beats_q == Outputs - 1 || (beats_q == 0 && rejection)));
      response_follows_a_write : assert (!s_axil_bvalid || (addresses_q != 0 && data_q != 0));
      response_follows_a_read : assert (!s_axil_rvalid || reads_q != 0);
      okay_or_slverr : assert (!(s_axil_bvalid && s_axil_bresp[0]) && !(s_axil_rvalid && s_axil_rresp[0]));

      sample_answered : cover (result && m_axis_tlast && !rejection);
      packet_rejected : cover (result && rejection);
      read_during_a_sample : cover (r && packets_q != 0);
      if (Frames != 0) running_answer : cover (result && m_axis_tlast && running_q);
      write_done : cover (b && s_axil_bresp == '0);
      write_refused : cover (b && s_axil_bresp != '0);
    end
  end

endmodule
