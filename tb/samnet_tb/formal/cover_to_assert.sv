// A Yosys techmap. A cover is reached where the assertion of its opposite fails.
(* techmap_celltype = "$cover" *)
module cover_to_assert (input A, input EN);
  \$assert _TECHMAP_REPLACE_ (.A(!A), .EN(EN));
endmodule
