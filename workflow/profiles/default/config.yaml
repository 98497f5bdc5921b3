# Snakemake loads this for every run, and its keys override those of --profile: keep cores and resources out of it.

# reelsift locks the results folder itself, with a lock that a killed run does not leave behind.
nolock: true
# Outputs are renamed into place, so one that exists is whole.
ignore-incomplete: true
keep-going: true
scheduler: greedy
show-failed-logs: true
