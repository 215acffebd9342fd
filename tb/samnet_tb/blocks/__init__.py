"""A cocotb test for each block, named after its module and held to the model's own functions."""
