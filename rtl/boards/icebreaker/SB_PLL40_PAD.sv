// The iCE40's PLL. Synthesis keeps only its name; in simulation the bench gives the multiplied clock itself.
(* blackbox *)
module SB_PLL40_PAD #(
    /* verilator lint_off UNUSEDPARAM */
    parameter             FEEDBACK_PATH = "SIMPLE",
    parameter logic [3:0] DIVR          = '0,
    parameter logic [6:0] DIVF          = '0,
    parameter logic [2:0] DIVQ          = '0,
    parameter logic [2:0] FILTER_RANGE  = '0
    /* verilator lint_on UNUSEDPARAM */
) (
    input  logic PACKAGEPIN,
    input  logic RESETB,
    input  logic BYPASS,
    output logic PLLOUTGLOBAL,
    output logic LOCK
);

  assign PLLOUTGLOBAL = PACKAGEPIN;
  assign LOCK = RESETB && !BYPASS;

endmodule
