package samnet_bench_pkg;
  import samnet_pkg::*;

  // All that the core takes in, but for its clock.
  typedef struct packed {
    logic rst_n;
    logic [BeatBits-1:0] tdata;
    logic tlast, tvalid, tready;
    logic [AddressBits-1:0] awaddr, araddr;
    logic [31:0] wdata;
    logic [3:0] wstrb;
    logic awvalid, wvalid, bready, arvalid, rready;
  } pins_t;

endpackage
