"""Where the collocation points go."""
