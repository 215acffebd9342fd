"""What the text of a cell means: nothing, a number, a date, a time or a category."""
