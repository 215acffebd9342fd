"""What a network costs in hardware: devices, variants of the core, memories and clocks."""
