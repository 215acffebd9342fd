// Turns Wishbone B4 classic cycles into one access at a time, as samnet_axil_port does for AXI4-Lite.
//
// A master may give a cycle up. The access is then finished as it was asked for, and gets no answer.
module samnet_wishbone_port
  import samnet_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic                   cyc_i,
    input  logic                   stb_i,
    input  logic                   we_i,
    input  logic [AddressBits-1:0] adr_i,  // in bytes
    input  logic [            3:0] sel_i,
    input  logic [           31:0] dat_i,
    output logic [           31:0] dat_o,
    output logic                   ack_o,
    output logic                   err_o,

    // The access holds until done_i. open_o lasts one clock longer, through the acknowledgement.
    output logic                   open_o,
    output logic                   access_o,
    output logic                   write_o,
    output logic [AddressBits-1:0] address_o,
    output logic [           31:0] write_data_o,
    output logic [            3:0] write_strobes_o,
    input  logic                   done_i,
    input  logic                   refused_i,
    input  logic [           31:0] data_i
);

  logic asks, wanted_q, answering_q, refused_q;

  assign asks   = cyc_i && stb_i;
  assign open_o = access_o || answering_q;
  assign ack_o  = answering_q && wanted_q && asks && !refused_q;
  assign err_o  = answering_q && wanted_q && asks && refused_q;

  always_ff @(posedge clk_i) begin
    answering_q <= access_o && done_i;
    if (!asks) wanted_q <= 1'b0;
    if (asks && !open_o) begin
      {access_o, wanted_q} <= '1;
      {write_o, address_o, write_data_o, write_strobes_o} <= {we_i, adr_i, dat_i, sel_i};
    end
    if (access_o && done_i) {access_o, refused_q, dat_o} <= {1'b0, refused_i, data_i};
    if (!rst_ni) {access_o, answering_q, write_o} <= '0;
  end

endmodule
