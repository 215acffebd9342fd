"""A spiking neural network that learns without a multiplier: the reference model."""
