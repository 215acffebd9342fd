"""cocotb and pyuvm benches for the core."""
