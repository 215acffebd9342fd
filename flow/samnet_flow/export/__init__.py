"""A trained network as HDL and C."""
