"""The hp-adaptive solver for steady problems on a line or in the plane."""
