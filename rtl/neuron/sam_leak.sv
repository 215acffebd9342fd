// Multiplies by a = 29/32 with shifts, rounding down.
module sam_leak #(
    parameter int Bits = 24
) (
    input  logic signed [Bits-1:0] value_i,
    output logic signed [Bits-1:0] value_o
);

  // Kept, or synthesis merges the two carry chains into a larger three-input adder.
  (* keep *) logic signed [Bits+1:0] thrice;
  logic signed [Bits+4:0] scaled;

  assign thrice = (Bits + 2)'(value_i) + ((Bits + 2)'(value_i) <<< 1);
  assign scaled = ((Bits + 5)'(value_i) <<< 5) - (Bits + 5)'(thrice);
  assign value_o = Bits'(scaled >>> 5);

endmodule
