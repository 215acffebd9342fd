"""The command line and what runs tools."""
