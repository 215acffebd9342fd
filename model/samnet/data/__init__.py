"""From users' tables to the codes that the core takes, and back."""
