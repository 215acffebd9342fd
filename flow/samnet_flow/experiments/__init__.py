"""Many training runs at once: comparisons, sweeps and the paper's grid."""
