"""Whether this job was given a GPU that it has to use."""

import os
import shutil
import subprocess
from pathlib import Path

from reelsift.errors import ReelsiftError

NVIDIA_DRIVER = Path("/dev/nvidiactl")
IDLE_MIB = 200


def holds_gpu() -> bool:
    """True in a Slurm job with a real NVIDIA card. Test clusters hand out GPUs that have no driver."""
    assigned = os.environ.get("CUDA_VISIBLE_DEVICES", "") not in ("", "-1", "NoDevFiles")
    return assigned and "SLURM_JOB_ID" in os.environ and NVIDIA_DRIVER.exists()


def refuse_to_crawl(cause: str) -> None:
    """To be called on falling back to the CPU, which would waste a GPU allocation for hours."""
    if holds_gpu():
        raise ReelsiftError(f"this job holds a GPU but cannot use it: {cause}")


def check_gpu_is_loaded(server: str) -> None:
    """For servers that do not say where their model is: one that is on the card takes up its memory."""
    if holds_gpu() and shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
        used_mib = subprocess.run(query, capture_output=True, text=True, timeout=60).stdout.split()
        if used_mib and all(used.isdecimal() and int(used) < IDLE_MIB for used in used_mib):
            refuse_to_crawl(f"{server} has put nothing in the GPU's memory; is it a CPU build?")
