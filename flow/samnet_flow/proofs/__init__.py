"""Formal proofs: Yosys turns a harness into gates, and the ABC that comes with it does the proving."""
