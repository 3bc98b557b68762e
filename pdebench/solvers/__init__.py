"""The stages that find a fit, and the optimizers that they share."""
