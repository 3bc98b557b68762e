"""Trained networks, one to a file, as plain functions of their weights."""
