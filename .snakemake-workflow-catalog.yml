usage:
  mandatory-flags:
    desc: Install the package first, with `pip install .` in a clone. Then name your videos in config/config.yaml.
  software-stack-deployment:
    conda: true
  report: false
