# hydra/launcher=local: jobs side by side on this machine. hydra.launcher.n_jobs=-1 uses every core.
defaults:
  - joblib

n_jobs: 2
batch_size: 1           # jobs differ too much in length to be handed out in batches
