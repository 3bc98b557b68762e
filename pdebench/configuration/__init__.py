"""From the conf folder and overrides to a problem and its settings."""
