// The register that drives the core's pins. It passes on what the agents drive, except while it plays a
// script of writes, reads or packets, for which Python need not wake. player.py describes the two files.
//
// It judges nothing. It only stops at a sample whose signature is not the script's, so that the trace
// monitor still holds that sample's events when the scoreboard asks for them.
module samnet_player
  import samnet_pkg::*;
  import samnet_bench_pkg::*;
#(
    parameter int Outputs = 1,
    parameter int Frames  = 0,
    parameter int Probed  = 1
) (
    input  logic  clk_i,
    input  pins_t agents_i,
    output pins_t pins_o = '0,

    input  logic script_i,          // each change starts a script
    output logic playing_o = 1'b0,
    output int   answered_o = 0,    // items of the script

    input logic                sample_ready_i,
    input logic                result_valid_i,
    input logic                result_last_i,
    input logic [BeatBits-1:0] result_i,
    input logic                awready_i,
    input logic                wready_i,
    input logic                bvalid_i,
    input logic [         1:0] bresp_i,
    input logic                arready_i,
    input logic                rvalid_i,
    input logic [         1:0] rresp_i,
    input logic [        31:0] rdata_i,
    input logic                ran_i,
    input logic [        63:0] signature_i
);

  localparam longint Write = 0, Read = 1, Exchange = 2;

  int script, answers;  // files
  logic started = 1'b0;
  logic [63:0] kind, items, address, patience;

  // Of the item under way
  logic [63:0] waited, give_up_at, first_beat_at, beats, beats_sent, foreseen, signature;
  int runs, result_beats;
  logic [31:0] word;  // Icarus crashes if $fread fills a task's own variable
  logic [BeatBits-1:0] beat;

  task automatic check_read(input int bytes);
    if (bytes == 0) $fatal(1, "the player's script ends too soon");
  endtask

  task automatic offer_beat;
    pins_o.tvalid <= beats_sent < beats;
    if (beats_sent < beats) begin
      check_read($fread(beat, script));
      pins_o.tdata <= beat;
      pins_o.tlast <= beats_sent + 1 == beats;
    end
  endtask

  task automatic offer_item(input int number);
    waited = 0;
    give_up_at = patience;
    if (kind == Write) begin
      check_read($fread(word, script));
      pins_o.awaddr <= AddressBits'(address + 4 * 64'(number));
      pins_o.wdata <= word;
      pins_o.wstrb <= '1;
      pins_o.awvalid <= 1'b1;
      pins_o.wvalid <= 1'b1;
      pins_o.bready <= 1'b1;
    end else if (kind == Read) begin
      pins_o.araddr <= AddressBits'(address + 4 * 64'(number));
      pins_o.arvalid <= 1'b1;
      pins_o.rready <= 1'b1;
    end else begin
      check_read($fread(foreseen, script));
      check_read($fread(beats, script));
      beats_sent = 0;
      runs = 0;
      result_beats = 0;
      signature = '0;
      pins_o.tready <= 1'b1;
      offer_beat();
    end
  endtask

  task automatic stop;
    $fclose(script);
    $fclose(answers);
    playing_o <= 1'b0;
    pins_o <= agents_i;
  endtask

  task automatic abandon_item;
    if (kind == Exchange) $fdisplay(answers, "%h %h 0", runs, signature);
    stop();
  endtask

  task automatic go_on(input logic wanted);
    answered_o <= answered_o + 1;
    if (wanted && 64'(answered_o) + 1 < items) offer_item(answered_o + 1);
    else stop();
  endtask

  task automatic play_packet;
    if (pins_o.tvalid && sample_ready_i) begin
      if (beats_sent == 0) first_beat_at = waited;
      beats_sent++;
      if (Frames != 0) give_up_at = waited + patience;
      offer_beat();
    end
    if (ran_i) begin
      runs++;
      signature = signature_i;
    end
    if (ran_i && signature !== foreseen) begin
      abandon_item();
    end else if (result_valid_i) begin
      $fwrite(answers, "%h ", result_i);
      result_beats++;
      if (Frames != 0 && result_last_i && result_beats == Outputs && beats_sent < beats) begin
        result_beats = 0;  // it was a running answer
      end else if (result_last_i || result_beats > Outputs) begin
        $fdisplay(answers, "%h %h %h", runs, signature, 32'(waited - first_beat_at + 1));
        go_on(beats_sent == beats && runs == Probed);
      end
    end
  endtask

  always @(posedge clk_i) begin
    logic [4*64-1:0] header;
    if (!playing_o) begin
      pins_o <= agents_i;
      if (script_i != started) begin
        started = script_i;
        script  = $fopen("samnet_script.bin", "rb");
        answers = $fopen("samnet_answers.hex", "w");
        check_read($fread(header, script));
        {kind, items, address, patience} = header;
        playing_o  <= 1'b1;
        answered_o <= 0;
        offer_item(0);
      end
    end else if (!agents_i.rst_n || waited == give_up_at) begin
      abandon_item();
    end else begin
      waited++;
      if (kind == Exchange) begin
        play_packet();
      end else begin
        if (awready_i) pins_o.awvalid <= 1'b0;
        if (wready_i) pins_o.wvalid <= 1'b0;
        if (arready_i) pins_o.arvalid <= 1'b0;
        if (kind == Write ? bvalid_i : rvalid_i) begin
          $fdisplay(answers, "%h %h", kind == Write ? bresp_i : rresp_i, kind == Write ? 32'd0 : rdata_i);
          go_on(1'b1);
        end
      end
    end
  end

endmodule
