"""Problem files: their text, their schema, and the checked problem."""
