// Another way to build the leak: 29v = 32v - 4v + v. It gives the same bits, so it passes.
//   make sim RTL=examples/rtl/leak_by_subtraction.sv
module sam_leak #(
    parameter int Bits = 24
) (
    input  logic signed [Bits-1:0] value_i,
    output logic signed [Bits-1:0] value_o
);

  logic signed [Bits+4:0] wide;

  assign wide = (Bits + 5)'(value_i);
  assign value_o = Bits'(((wide <<< 5) - (wide <<< 2) + wide) >>> 5);

endmodule
