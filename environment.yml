name: reelsift
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - ffmpeg>=7
  - ollama>=0.17
  - pip:
      # PyPI's torch for Linux is the CUDA build, whether or not the installing machine has a GPU.
      - --editable .[demo,dev]
