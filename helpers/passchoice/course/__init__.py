"""Build the book, and set, check and grade work on it."""
