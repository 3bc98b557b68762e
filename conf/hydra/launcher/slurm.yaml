# hydra/launcher=slurm: one Slurm array task for each job. Add hydra.launcher.partition=NAME as needed.
defaults:
  - submitit_slurm

name: pdebench
cpus_per_task: 4
mem_gb: 8
timeout_min: 60
max_num_timeout: 10     # a job that runs out of time is queued again, and goes on from its checkpoint
array_parallelism: 64
