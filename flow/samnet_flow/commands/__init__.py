"""One module for each `samnet` command."""
