"""`reelsift init`: a folder in which plain snakemake works."""

import os
from pathlib import Path

from reelsift.cli.bundled import DEFAULT_PROFILE, ROOT, SLURM_PROFILE
from reelsift.errors import ReelsiftError

SNAKEFILE = """from reelsift.cli.bundled import SNAKEFILE


include: SNAKEFILE


rule curate:
    default_target: True
    input:
        flow.targets,
"""


def create_project(folder: Path) -> None:
    example = (ROOT / "config" / "config.yaml").read_text()
    config = example.replace('"demo:"', "videos").replace("backend: builtin", "backend: ollama")
    files = {
        "config/config.yaml": config,
        "config/README.md": (ROOT / "config" / "README.md").read_text(),
        "profiles/slurm/config.yaml": (SLURM_PROFILE / "config.yaml").read_text(),
        "workflow/Snakefile": SNAKEFILE,
        "workflow/profiles/default/config.yaml": (DEFAULT_PROFILE / "config.yaml").read_text(),
    }
    if taken := [name for name in (*files, "slurm") if os.path.lexists(folder / name)]:
        raise ReelsiftError(f"{folder / taken[0]} exists already; nothing was written")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "videos").mkdir(exist_ok=True)
    (folder / "slurm").symlink_to("profiles/slurm")  # Snakemake looks for `--profile slurm` here, not in profiles/.
