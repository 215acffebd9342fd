// Multiplies by a = 29/32 with shifts, rounding down.
module sam_leak #(
    parameter int Bits = 24
) (
    input  logic signed [Bits-1:0] value_i,
    output logic signed [Bits-1:0] value_o
);

  logic signed [Bits+1:0] thrice;

  sam_add #(.Bits(Bits + 1)) u_thrice (
      .left_i ((Bits + 1)'(value_i)),
      .right_i({value_i, 1'b0}),
      .sum_o  (thrice)
  );

  assign value_o = Bits'(($signed({value_i, 5'd0}) - (Bits + 5)'(thrice)) >>> 5);

endmodule
