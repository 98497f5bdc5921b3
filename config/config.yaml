# Every setting is described in config/README.md.

sources: # Files, folders, globs, URLs, tables and ia:QUERY.
  - "demo:"
out: results

review:
  # `builtin` needs no server. `ollama` asks Qwen3-VL, and each job starts its own server: change just this line.
  backend: builtin

caption:
  enabled: true # By the reviewer's server, or else by a small model.

export:
  formats: [] # Timestamps only. For a trainer, such as [folder] with `preset: wan`.

cluster: # For `snakemake --profile slurm`.
  account: null # null: the profile's, or your default account.
  cpu_partition: null # null: the profile's, or `cpu`.
  gpu_partition: null # null: the profile's, or `gpu`.
  gpu_type: null # Such as a100; null: any.
