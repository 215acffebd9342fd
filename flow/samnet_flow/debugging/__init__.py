"""What a failed run leaves behind, and the wave viewer."""
