"""The `pdebench` command: the only code that knows Hydra."""
