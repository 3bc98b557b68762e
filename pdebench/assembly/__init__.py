"""From conditions at points to weighted rows and their slopes."""
