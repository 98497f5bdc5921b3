# The programs that jobs call, for `--sdm conda`. The Python code comes from the environment that runs Snakemake.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ffmpeg>=7
  - ollama>=0.17
