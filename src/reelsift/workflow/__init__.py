"""What surrounds the rules: the catalog and its packs, the frozen plan, and the adapter to Snakemake."""
