// Carries out a request on the core, and writes its reply. Every word passes through one register.
module board_executor
  import board_pkg::*;
  import samnet_pkg::AddressBits;
#(
    parameter bit          Packed = 0,  // a packet's codes are bytes, two to a word
    parameter bit          Frames = 0,  // an item to run is a piece of a packet, with its own length and packing
    parameter logic [15:0] Layout = '0  // the bits of a reply's status that describe the memory
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic    run_i,
    input  logic    slot_i,
    output logic    finished_o,
    output offset_t reply_words_o,  // with finished_o

    output logic        read_o,     // holds until loaded_i
    output logic        write_o,    // holds until granted_i
    output logic [15:0] address_o,
    output logic [15:0] word_o,     // also the beat on offer
    input  logic        granted_i,
    input  logic        loaded_i,
    input  logic [15:0] word_i,

    output logic        beat_last_o,
    output logic        beat_valid_o,
    input  logic        beat_ready_i,
    input  logic [15:0] result_i,
    input  logic        result_last_i,
    input  logic        result_valid_i,
    output logic        result_ready_o,

    output logic [AddressBits-1:0] bus_address_o,
    output logic                   awvalid_o,
    input  logic                   awready_i,
    output logic [           31:0] wdata_o,
    output logic                   wvalid_o,
    input  logic                   wready_i,
    input  logic [            1:0] bresp_i,
    input  logic                   bvalid_i,
    output logic                   arvalid_o,
    input  logic                   arready_i,
    input  logic [           31:0] rdata_i,
    input  logic [            1:0] rresp_i,
    input  logic                   rvalid_i,
    output logic                   rready_o
);

  localparam logic [1:0] OpStore = 0, OpRun = 1, OpRead = 2, OpWrite = 3;

  localparam int PiecePacked = 14, PieceEnds = 15;  // bits of a piece's first word, above its beats less one

  typedef enum logic [4:0] {
    Idle,
    GetHeader,
    PutHeader,
    Next,  // item of the request
    GetStored,
    PutStored,
    GetRow,
    Seek,
    GetBeat,
    Offer,
    AwaitResult,
    PutResult,
    AwaitLow,
    PutLow,
    TakeHigh,
    PutHigh,
    GetHigh,
    KeepHigh,
    GetLow,
    AwaitWrite,
    PutStatus,
    Finish,
    AwaitCore  // which wants either a beat or to be rid of a running answer
  } state_e;

  state_e state_q;
  logic [1:0] op_q;
  offset_t items_q, beat_q, get_q, put_q;
  logic [AddressBits-3:0] address_q;  // of a word, in the core or in the memory
  logic [15:0] high_q;  // of a word for the core; or the beats in a packet or piece, less one
  logic refused_q, result_last_q, running_answer_q;
  logic gets_request, puts_reply, gets, written, ends_word, bytes, ends_item;

  assign bytes = Frames ? high_q[PiecePacked] : Packed;
  assign ends_item = beat_q == OffsetBits'(high_q);
  assign gets_request = state_q == GetHeader || state_q == GetStored || state_q == GetRow
                     || state_q == GetHigh || state_q == GetLow;
  assign puts_reply = state_q == PutHeader || state_q == PutResult || state_q == PutLow
                   || state_q == PutHigh || state_q == PutStatus;
  assign gets = gets_request || state_q == GetBeat;
  assign read_o = gets && !loaded_i;
  assign write_o = puts_reply || state_q == PutStored;
  assign written = write_o && granted_i;
  assign ends_word = state_q == GetBeat && loaded_i && (!bytes || beat_q[0]);
  assign address_o = gets_request ? request_address(slot_i, get_q)
                   : puts_reply ? reply_address(slot_i, put_q) : address_q[15:0];

  assign finished_o = state_q == Finish;
  assign reply_words_o = put_q;
  assign beat_valid_o = state_q == Offer;
  assign result_ready_o = state_q == AwaitResult;
  assign bus_address_o = {address_q, 2'b00};
  assign wdata_o = {high_q, word_o};
  assign rready_o = state_q == TakeHigh;

  always_ff @(posedge clk_i) begin
    if (gets) word_o <= word_i;
    if (bytes && state_q == GetBeat) word_o <= {8'd0, beat_q[0] ? word_i[15:8] : word_i[7:0]};
    if (gets_request && loaded_i) get_q <= get_q + 1'b1;
    if (puts_reply && granted_i) put_q <= put_q + 1'b1;
    if (awready_i) awvalid_o <= 1'b0;
    if (wready_i) wvalid_o <= 1'b0;
    if (arready_i) arvalid_o <= 1'b0;
    if ((bvalid_i && bresp_i != '0) || (rvalid_i && rresp_i != '0)) refused_q <= 1'b1;
    if (bvalid_i || rready_o || (state_q == PutStored && granted_i) || ends_word) begin
      address_q <= address_q + 1'b1;
    end

    case (state_q)
      Idle: begin
        {get_q, put_q, refused_q} <= '0;
        if (run_i) state_q <= GetHeader;
      end
      GetHeader: if (loaded_i) state_q <= PutHeader;
      PutHeader: begin
        case (put_q[1:0])
          2'd0: op_q <= word_o[9:8];
          2'd1: items_q <= OffsetBits'(word_o);
          2'd2: address_q[15:0] <= word_o;
          2'd3: {address_q[AddressBits-3:16], high_q} <= {word_o[AddressBits-19:0], word_o};
        endcase
        if (written && put_q[1:0] == 2'd3) state_q <= Next;
        else if (written) state_q <= GetHeader;
      end
      Next: begin
        items_q <= items_q - 1'b1;
        word_o  <= Layout | 16'(refused_q);
        if (items_q == '0) state_q <= PutStatus;
        else begin
          case (op_q)
            OpStore: state_q <= GetStored;
            OpRun:   state_q <= state_e'(Frames ? GetHigh : GetRow);
            OpRead:  state_q <= AwaitLow;
            OpWrite: state_q <= GetHigh;
          endcase
          arvalid_o <= op_q == OpRead;
        end
      end

      GetStored: if (loaded_i) state_q <= PutStored;
      PutStored, PutHigh: if (written) state_q <= Next;

      GetRow: if (loaded_i) state_q <= Seek;
      Seek: begin
        // A row below the store lies in this request.
        address_q[15:0] <= word_o | request_address(slot_i && word_o[15:OffsetBits] == '0, '0);
        beat_q <= '0;
        state_q <= state_e'(Frames ? AwaitCore : GetBeat);
      end
      AwaitCore: begin
        running_answer_q <= result_valid_i;
        if (result_valid_i) state_q <= AwaitResult;
        else if (beat_ready_i) state_q <= GetBeat;
      end
      GetBeat: begin
        beat_last_o <= ends_item && (!Frames || high_q[PieceEnds]);
        if (loaded_i) state_q <= Offer;
      end
      Offer: begin
        if (beat_ready_i) beat_q <= beat_q + 1'b1;
        if (beat_ready_i && beat_last_o) state_q <= AwaitResult;
        else if (beat_ready_i && Frames) state_q <= state_e'(ends_item ? Next : AwaitCore);
        else if (beat_ready_i) state_q <= GetBeat;
      end
      AwaitResult: begin
        {word_o, result_last_q} <= {result_i, result_last_i};
        if (result_valid_i) state_q <= PutResult;
      end
      PutResult: begin
        if (written && result_last_q) state_q <= state_e'(Frames && running_answer_q ? AwaitCore : Next);
        else if (written) state_q <= AwaitResult;
      end

      AwaitLow: begin
        word_o <= rdata_i[15:0];
        if (rvalid_i) state_q <= PutLow;
      end
      PutLow: if (written) state_q <= TakeHigh;
      TakeHigh: begin
        word_o  <= rdata_i[31:16];
        state_q <= PutHigh;
      end

      GetHigh: if (loaded_i) state_q <= KeepHigh;
      KeepHigh: begin
        high_q  <= word_o;
        state_q <= state_e'(Frames && op_q == OpRun ? GetRow : GetLow);
      end
      GetLow: begin
        {awvalid_o, wvalid_o} <= {2{loaded_i}};
        if (loaded_i) state_q <= AwaitWrite;
      end
      AwaitWrite: if (bvalid_i) state_q <= Next;

      PutStatus: if (written) state_q <= Finish;
      default: state_q <= Idle;
    endcase
    if (!rst_ni) begin
      state_q <= Idle;
      {awvalid_o, wvalid_o, arvalid_o} <= '0;
    end
  end

endmodule
