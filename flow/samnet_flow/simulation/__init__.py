"""Building and running the RTL in simulators."""
