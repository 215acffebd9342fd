// Narrows a signed value, holding it at the end of the range instead of wrapping.
module sam_saturate #(
    parameter int InBits  = 25,
    parameter int OutBits = 24
) (
    input  logic signed [ InBits-1:0] value_i,
    output logic signed [OutBits-1:0] value_o,
    output logic                      saturated_o
);

  logic negative;

  assign negative = value_i[InBits-1];
  assign saturated_o = value_i[InBits-1:OutBits-1] != {(InBits - OutBits + 1) {negative}};
  assign value_o = saturated_o ? {negative, {(OutBits - 1) {!negative}}} : value_i[OutBits-1:0];

endmodule
