"""The host's side of a core: its registers, the driver and the serial link."""
