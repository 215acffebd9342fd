"""Tests of the whole core, and their sequences."""
