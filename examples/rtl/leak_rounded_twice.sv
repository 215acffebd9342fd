// A tempting shortcut: v - v/16 - v/32. It rounds each shift on its own, so it is caught.
//   make sim RTL=examples/rtl/leak_rounded_twice.sv
module sam_leak #(
    parameter int Bits = 24
) (
    input  logic signed [Bits-1:0] value_i,
    output logic signed [Bits-1:0] value_o
);

  assign value_o = value_i - (value_i >>> 4) - (value_i >>> 5);

endmodule
