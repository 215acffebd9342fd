// Adds two signed values on a carry chain of their own.
//
// Yosys merges adjoining additions into full adders, which take over twice the LUTs of carry chains.
// The spare low bit here prevents that, and is optimised away afterwards.
module sam_add #(
    parameter int Bits = 18
) (
    input  logic signed [Bits-1:0] left_i,
    input  logic signed [Bits-1:0] right_i,
    output logic signed [  Bits:0] sum_o
);

  assign sum_o = (Bits + 1)'(({left_i[Bits-1], left_i, 1'b0} + {right_i[Bits-1], right_i, 1'b0}) >> 1);

endmodule
