// A PicoRV32 beside an exported network. Only the bus and the interrupt join them.
// Define WISHBONE for a network exported with --bus wishbone.
//
//   0x0000_0000  RAM, filled from firmware.hex
//   0x1000_0000  flash: read from flash.hex at power-up, and written back to it at the end
//   0x2000_0000  the network
//   0x3000_0000  a write prints a character, and a write to the next word ends the simulation
`timescale 1ns / 1ps

module soc #(
    parameter int AddressBits = 13  // of the network's bus port
);

  localparam int Words = 1 << 18;  // of the RAM, and of the flash

  logic clk = 1'b0, rst_n = 1'b0;

  always #5 clk = !clk;
  initial #102 rst_n = 1'b1;

  logic valid, memory_ready = 1'b0, to_network, irq, trap;
  logic [31:0] address, write_data, memory_data, network_data;
  logic [3:0] strobes;

  assign to_network = address[29:28] == 2;

`ifdef WISHBONE
  logic cyc, stb, we, ack, err;
  logic [3:0] sel;

  assign valid   = cyc && stb;
  assign strobes = we ? sel : '0;

  picorv32_wb #(.ENABLE_IRQ(1), .LATCHED_IRQ(0), .STACKADDR(4 * Words)) u_cpu (
      .wb_clk_i (clk),
      .wb_rst_i (!rst_n),
      .wbm_cyc_o(cyc),
      .wbm_stb_o(stb),
      .wbm_we_o (we),
      .wbm_adr_o(address),
      .wbm_sel_o(sel),
      .wbm_dat_o(write_data),
      .wbm_dat_i(to_network ? network_data : memory_data),
      .wbm_ack_i(memory_ready || ack),
      .irq      ({28'd0, irq, 3'd0}),
      .trap
  );

  samnet_network u_network (
      .clk_i        (clk),
      .rst_ni       (rst_n),
      .s_axis_tvalid(1'b0),
      .wb_cyc_i     (cyc),
      .wb_stb_i     (stb && to_network),
      .wb_we_i      (we),
      .wb_adr_i     (address[AddressBits-1:0]),
      .wb_sel_i     (sel),
      .wb_dat_i     (write_data),
      .wb_dat_o     (network_data),
      .wb_ack_o     (ack),
      .wb_err_o     (err),
      .irq_o        (irq)
  );
`else
  logic network_ready, awvalid, awready, wvalid, wready, bvalid, bready, arvalid, arready, rvalid, rready, err;
  logic [1:0] bresp, rresp;

  assign err = (bvalid && bresp != '0) || (rvalid && rresp != '0);

  picorv32 #(.ENABLE_IRQ(1), .LATCHED_IRQ(0), .STACKADDR(4 * Words)) u_cpu (
      .clk,
      .resetn   (rst_n),
      .mem_valid(valid),
      .mem_addr (address),
      .mem_wdata(write_data),
      .mem_wstrb(strobes),
      .mem_rdata(to_network ? network_data : memory_data),
      .mem_ready(memory_ready || network_ready),
      .irq      ({28'd0, irq, 3'd0}),
      .trap
  );

  // It passes the address and the data straight through, so only its handshakes are wired.
  picorv32_axi_adapter u_adapter (
      .clk,
      .resetn         (rst_n),
      .mem_valid      (valid && to_network),
      .mem_wstrb      (strobes),
      .mem_ready      (network_ready),
      .mem_axi_awvalid(awvalid),
      .mem_axi_awready(awready),
      .mem_axi_wvalid (wvalid),
      .mem_axi_wready (wready),
      .mem_axi_bvalid (bvalid),
      .mem_axi_bready (bready),
      .mem_axi_arvalid(arvalid),
      .mem_axi_arready(arready),
      .mem_axi_rvalid (rvalid),
      .mem_axi_rready (rready)
  );

  samnet_network u_network (
      .clk_i         (clk),
      .rst_ni        (rst_n),
      .s_axis_tvalid (1'b0),
      .s_axil_awaddr (address[AddressBits-1:0]),
      .s_axil_awvalid(awvalid),
      .s_axil_awready(awready),
      .s_axil_wdata  (write_data),
      .s_axil_wstrb  (strobes),
      .s_axil_wvalid (wvalid),
      .s_axil_wready (wready),
      .s_axil_bresp  (bresp),
      .s_axil_bvalid (bvalid),
      .s_axil_bready (bready),
      .s_axil_araddr (address[AddressBits-1:0]),
      .s_axil_arvalid(arvalid),
      .s_axil_arready(arready),
      .s_axil_rdata  (network_data),
      .s_axil_rresp  (rresp),
      .s_axil_rvalid (rvalid),
      .s_axil_rready (rready),
      .irq_o         (irq)
  );
`endif

  logic [31:0] ram[Words], flash[Words];
  logic [17:0] word;

  assign word = address[19:2];

  initial begin
    $readmemh("firmware.hex", ram);
    $readmemh("flash.hex", flash);
  end

  always @(posedge clk) begin
    memory_ready <= 1'b0;
    if (rst_n && valid && !to_network && !memory_ready) begin
      memory_ready <= 1'b1;
      memory_data  <= address[28] ? flash[word] : ram[word];
      for (int n = 0; n < 4; n++) begin
        if (strobes[n] && address[29:28] == 0) ram[word][8*n+:8] <= write_data[8*n+:8];
        if (strobes[n] && address[29:28] == 1) flash[word][8*n+:8] <= write_data[8*n+:8];
      end
      if (address == 32'h3000_0000) $write("%c", write_data[7:0]);
      if (address == 32'h3000_0004) begin
        if (write_data != 0) $fatal(1, "the firmware failed at line %0d", write_data);
        $writememh("flash.hex", flash);
        $finish;
      end
    end
    if (rst_n && (trap || err)) $fatal(1, "the processor trapped, or was refused, at address %h", address);
  end

endmodule
