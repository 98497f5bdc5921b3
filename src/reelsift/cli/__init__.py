"""The command line and the Snakefile's helpers: the only code that knows Snakemake."""
