"""The loop that every method and optimizer shares."""
