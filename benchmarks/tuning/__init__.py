"""The studies that the defaults for tables come from."""
