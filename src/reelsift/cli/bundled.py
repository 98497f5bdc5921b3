"""Where the things that come with reelsift are: the workflow, the profiles and the programs."""

import os
import sys
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries them inside the package; an editable install uses the checkout's.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = ROOT / "workflow" / "Snakefile"
SCRIPTS = ROOT / "workflow" / "scripts"
SLURM_PROFILE = ROOT / "profiles" / "slurm"
DEFAULT_PROFILE = ROOT / "workflow" / "profiles" / "default"


def add_own_programs_to_path() -> None:
    """ffprobe and Ollama lie beside this Python, and are to be found even if its environment was not activated."""
    os.environ["PATH"] = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])
