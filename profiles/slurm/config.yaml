# `cluster:` in config/config.yaml sets the account, the partitions and the GPU type, and overrides what is set here.
executor: slurm
jobs: 100 # Most jobs in the queue at a time.
local-cores: 1 # The submit host is shared.
retries: 2 # Each try is a new job with more memory and time.
latency-wait: 60
slurm-requeue: true
# With sacct, the executor overlooks cancelled jobs and waits for ever.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10

# Anything else that your cluster wants on every job:
# default-resources:
#   slurm_account: myproject
#   qos: normal
#   constraint: avx2
