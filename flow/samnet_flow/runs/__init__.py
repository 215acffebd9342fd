"""A training run: its folder, its summary and its report."""
