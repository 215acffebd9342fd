"""The iCEBreaker design: its bitstream and its simulation."""
