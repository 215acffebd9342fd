// Turns AXI4-Lite transfers into one access at a time.
//
// The address and data are acknowledged only when the access is done, so nothing needs storing, and the
// order of the handshakes on the pins is the order in which things take effect.
module samnet_axil_port
  import samnet_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic [AddressBits-1:0] awaddr_i,
    input  logic                   awvalid_i,
    output logic                   awready_o,
    input  logic [           31:0] wdata_i,
    input  logic [            3:0] wstrb_i,
    input  logic                   wvalid_i,
    output logic                   wready_o,
    output logic [            1:0] bresp_o,
    output logic                   bvalid_o,
    input  logic                   bready_i,
    input  logic [AddressBits-1:0] araddr_i,
    input  logic                   arvalid_i,
    output logic                   arready_o,
    output logic [           31:0] rdata_o,
    output logic [            1:0] rresp_o,
    output logic                   rvalid_o,
    input  logic                   rready_i,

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

  typedef enum logic [1:0] {
    Idle,
    Access,
    Acknowledge,
    Respond
  } state_e;

  state_e state_q;
  logic refused_q, can_write, writes_next;

  // Reads and writes take turns, so neither can starve the other.
  assign can_write = awvalid_i && wvalid_i;
  assign writes_next = can_write && !(arvalid_i && write_o);

  assign write_data_o = wdata_i;
  assign write_strobes_o = wstrb_i;
  assign access_o = state_q == Access;
  assign open_o = access_o || state_q == Acknowledge;
  assign awready_o = state_q == Acknowledge && write_o;
  assign wready_o = awready_o;
  assign arready_o = state_q == Acknowledge && !write_o;
  assign bvalid_o = state_q == Respond && write_o;
  assign rvalid_o = state_q == Respond && !write_o;
  assign bresp_o = {refused_q, 1'b0};  // SLVERR or OKAY
  assign rresp_o = bresp_o;

  always_ff @(posedge clk_i) begin
    case (state_q)
      Idle: begin
        if (can_write || arvalid_i) begin
          state_q   <= Access;
          write_o   <= writes_next;
          address_o <= writes_next ? awaddr_i : araddr_i;
        end
      end
      Access: begin
        if (done_i) begin
          state_q   <= Acknowledge;
          refused_q <= refused_i;
          rdata_o   <= data_i;
        end
      end
      Acknowledge: state_q <= Respond;
      Respond: if (write_o ? bready_i : rready_i) state_q <= Idle;
    endcase
    if (!rst_ni) begin
      state_q <= Idle;
      write_o <= 1'b0;
    end
  end

endmodule
