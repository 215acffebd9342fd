"""The bench's side of mutation testing."""
