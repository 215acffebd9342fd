"""Samples that last: recordings in arrays and .ts files, and windows of a log."""
