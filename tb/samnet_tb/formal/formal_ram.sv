// A RAM gives back what was last written through its port, whatever is done to its other words.
// With the RTL's assertion that each write on that port is reported, no stored bit changes unseen.
module formal_ram #(
    parameter int SinglePort = 0
) (
    input logic        clk_i,
    input logic [ 1:0] read_address_i,
    input logic [ 1:0] write_i,
    input logic [ 1:0] write_address_i,
    input logic [13:0] data_i
);

  localparam int Depth = 3, Bits = 14, Slices = SinglePort != 0 ? 1 : 2;

  logic [Slices*Bits-1:0] data;

  if (SinglePort != 0) begin : gen_single_port
    folded_spram #(.Depth(Depth), .Bits(Bits)) u_ram (
        .clk_i,
        .address_i(write_i[0] ? write_address_i : read_address_i),
        .data_o   (data),
        .write_i  (write_i[0]),
        .data_i
    );
  end else begin : gen_two_ports
    folded_ram #(.Depth(Depth), .SliceBits(Bits), .Slices(Slices), .Preloaded(1'b1)) u_ram (.data_o(data), .*);
  end

  logic collides;

  assign collides = SinglePort != 0 ? write_i[0] : write_i != '0 && read_address_i == write_address_i;

  always_comb assume (write_i == '0 || write_address_i < Depth);

  for (genvar address = 0; address < Depth; address++) begin : word
    for (genvar position = 0; position < Slices; position++) begin : slice
      logic [Bits-1:0] value_q = '0;
      logic known_q = SinglePort == 0, read_q = 1'b0;

      always_ff @(posedge clk_i) begin
        if (write_i[position] && write_address_i == address) {known_q, value_q} <= {1'b1, data_i};
        read_q <= known_q && read_address_i == address && !collides;
      end

      always_comb begin
        is_read_as_written : assert (!read_q || data[position*Bits+:Bits] == value_q);
        read_after_a_write : cover (read_q && value_q != '0);
      end
    end
  end

endmodule
