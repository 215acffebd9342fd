// The senders that fired in a step, each listed by its row of weights. A list can be read while it grows.
module folded_fired
  import samnet_pkg::*;
#(
    parameter  int Senders      = 10,
    parameter  int AtOnce       = 1,   // or 2
    parameter  int Lists        = 2,   // or 1
    parameter  int RowBits      = 8,
    localparam int PositionBits = $clog2(Senders + 1)
) (
    input logic clk_i,

    input  logic [Lists-1:0] empty_i,
    output logic [Lists-1:0] whole_o,  // every sender has had its turn

    input logic                      write_list_i,
    input logic                      senders_i,     // have their turn
    input logic [        AtOnce-1:0] spikes_i,
    input logic [AtOnce*RowBits-1:0] rows_i,
    input logic                      close_i,

    input  logic                    read_list_i,
    input  logic [PositionBits-1:0] position_i,
    output logic                    present_o,  // the list has an entry at that position
    output logic [     RowBits-1:0] row_o       // a clock later
);

  localparam int Depth = Lists * ((Senders + AtOnce - 1) / AtOnce);
  localparam int IndexBits = index_bits(Depth);

  logic [PositionBits-1:0] lengths[Lists];
  logic [PositionBits-1:0] write_position, joining;
  logic write_list, read_list;

  assign write_list = Lists > 1 && write_list_i;
  assign read_list = Lists > 1 && read_list_i;
  assign write_position = lengths[write_list];
  assign joining = PositionBits'(spikes_i[0]) + PositionBits'(AtOnce > 1 && spikes_i[AtOnce-1]);
  assign present_o = position_i != lengths[read_list];

  for (genvar list = 0; list < Lists; list++) begin : gen_list
    logic [PositionBits-1:0] length_q;
    logic whole_q;

    always_ff @(posedge clk_i) begin
      if (senders_i && write_list == 1'(list)) length_q <= length_q + joining;
      if (close_i && write_list == 1'(list)) whole_q <= 1'b1;
      if (empty_i[list]) {length_q, whole_q} <= '0;
    end

    assign lengths[list] = length_q;
    assign whole_o[list] = whole_q;
  end

  // Neighbouring positions lie in different banks, so that two senders can join at once.
  logic [RowBits-1:0] rows[AtOnce];
  logic read_bank_q;

  for (genvar bank = 0; bank < AtOnce; bank++) begin : gen_bank
    logic [PositionBits:0] read_place, write_place;
    logic takes_first;

    assign read_place = {1'b0, position_i} >> (AtOnce - 1);
    assign write_place = ({1'b0, write_position} + (PositionBits + 1)'(AtOnce - 1 - bank)) >> (AtOnce - 1);
    assign takes_first = spikes_i[0] && write_position[0] == 1'(bank);

    // A silent sender's row is written too, and the next one replaces it.
    folded_ram #(.Depth(Depth), .SliceBits(RowBits)) u_rows (
        .clk_i,
        .read_address_i (IndexBits'({read_place, read_list} >> (2 - Lists))),
        .data_o         (rows[bank]),
        .write_i        (senders_i),
        .write_address_i(IndexBits'({write_place, write_list} >> (2 - Lists))),
        .data_i         (takes_first ? rows_i[RowBits-1:0] : rows_i[AtOnce*RowBits-1-:RowBits])
    );
  end

  always_ff @(posedge clk_i) read_bank_q <= AtOnce > 1 && position_i[0];

  assign row_o = read_bank_q ? rows[AtOnce-1] : rows[0];

endmodule
