"""What is decided for the user from the rows of a table. Each choice leaves a note."""
