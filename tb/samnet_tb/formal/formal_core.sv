// The whole core, under any host that follows AXI, with a reset at any clock.
// Registers without a reset power up with any value.
module formal_core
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
    parameter int FracBits      = 12,
    parameter int WeightBits    = 14,
    parameter int PotentialBits = 16,
    parameter int Lanes         = 1,
    parameter int Goal          = 0    // 0: the handshakes; 1: the lemma of 2; 2: weights hold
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
      .FracBits     (FracBits),
      .WeightBits   (WeightBits),
      .PotentialBits(PotentialBits),
      .Lanes        (Lanes)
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

  if (Goal == 0) begin : axi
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

    always_ff @(posedge clk_i) begin
      packets_q   <= packets_q + 2'(beat && s_axis_tlast) - 2'(result && m_axis_tlast);
      addresses_q <= addresses_q + 2'(aw) - 2'(b);
      data_q      <= data_q + 2'(w) - 2'(b);
      reads_q     <= reads_q + 2'(ar) - 2'(r);
      if (result) beats_q <= m_axis_tlast ? '0 : beats_q + 1'b1;
      if (!rst_ni) {packets_q, addresses_q, data_q, reads_q, beats_q} <= '0;
    end

    always_comb begin
      if (rst_ni) begin
        one_at_a_time : assert (packets_q < 2 && addresses_q < 2 && data_q < 2 && reads_q < 2);
        result_follows_a_packet : assert (!m_axis_tvalid || packets_q != 0);
        result_has_its_length :
        assert (!m_axis_tvalid || m_axis_tlast == (beats_q == Outputs - 1 || (beats_q == 0 && rejection)));
        response_follows_a_write : assert (!s_axil_bvalid || (addresses_q != 0 && data_q != 0));
        response_follows_a_read : assert (!s_axil_rvalid || reads_q != 0);
        okay_or_slverr : assert (!(s_axil_bvalid && s_axil_bresp[0]) && !(s_axil_rvalid && s_axil_rresp[0]));

        sample_answered : cover (result && m_axis_tlast && !rejection);
        packet_rejected : cover (result && rejection);
        read_during_a_sample : cover (r && packets_q != 0);
        write_done : cover (b && s_axil_bresp == '0);
        write_refused : cover (b && s_axil_bresp != '0);
      end
    end
  end else begin : hold
    localparam int Layers = layers_of(Hidden2, Hidden3);
    localparam sizes_t Sizes = sizes_of(Inputs * InputNc, Hidden1, Hidden2, Hidden3, Outputs * OutputNc);
    localparam int FirstLayerWord = 12, FirstParameterWord = 'h400;

    `define FOLDED u_core.gen_folded.u_engine

    // From the last beat of a packet with targets until its result.
    logic training_q = 1'b0;
    logic [$clog2(Inputs+1)-1:0] inputs_q = '0;

    always_ff @(posedge clk_i) begin
      if (m_axis_tvalid) training_q <= 1'b0;
      if (beat && s_axis_tlast) {training_q, inputs_q} <= {inputs_q == Inputs, $bits(inputs_q)'(0)};
      else if (beat && inputs_q != Inputs) inputs_q <= inputs_q + 1'b1;
      if (!rst_ni) {training_q, inputs_q} <= '0;
    end

    for (genvar n = 1; n <= Layers; n++) begin : layer
      localparam int Senders = size_of(Sizes, n - 1);

      logic learns_q = 1'b1;  // as the host last set it

      always_ff @(posedge clk_i) begin
        if (aw && s_axil_awaddr >> 2 == FirstLayerWord + n - 1 && s_axil_wstrb == '1) begin
          learns_q <= s_axil_wdata[0];
        end
        if (!rst_ni) learns_q <= 1'b1;
      end

      for (genvar k = 0; k < size_of(Sizes, n) * (Senders + 1); k++) begin : value
        localparam int Index = parameters_below(Sizes, n) + k;
        localparam int Neuron = k / (Senders + 1), Sender = k % (Senders + 1);

        logic [WeightBits-1:0] stored;
        logic written, altered;

        if (Lanes == 0) begin : gen_register
          assign stored = u_core.gen_parallel.u_engine.parameters[Index];
          assign {written, altered} = '0;
        end else if (Sender == Senders) begin : gen_threshold
          localparam int Address = neurons_below(Sizes, n) + Neuron;

          assign stored = WeightBits'(`FOLDED.u_layer.u_state.words[Address]);
          assign written = `FOLDED.u_layer.u_state.write_i
                        && `FOLDED.u_layer.u_state.write_address_i == Address;
          assign altered = `FOLDED.u_layer.charge_error_i != '0 || `FOLDED.u_layer.charge_replace_i;
        end else begin : gen_weight
          localparam int Lane = Sender % Lanes;
          localparam int Address =
              weight_words_below(Sizes, Lanes, n) + Neuron * words_of(Sizes, Lanes, n - 1) + Sender / Lanes;

          assign stored = WeightBits'(`FOLDED.u_weights.words[Address] >> Lane * WeightBits);
          assign written = `FOLDED.u_weights.write_i && `FOLDED.u_weights.write_address_i == Address;
          assign altered = `FOLDED.gen_lane[Lane].u_lane.update_error_i != '0
                        || `FOLDED.gen_lane[Lane].u_lane.update_replace_i;
        end

        formal_held_value #(.Bits(WeightBits), .Lemma(Goal == 1), .Covered(k == Senders)) check (
            .clk_i,
            .powered_i (powered_q),
            .learning_i(training_q && learns_q),
            .writing_i (s_axil_awvalid && s_axil_awaddr >> 2 == FirstParameterWord + Index),
            .stored_i  (stored),
            .written_i (written),
            .altered_i (altered)
        );
      end

      always_comb begin
        trains_with_learning_off : cover (rst_ni && training_q && !learns_q && m_axis_tvalid && !rejection);
      end
    end

    `undef FOLDED
  end

endmodule
