"""Whether this job was given a GPU that it has to use."""

import os
from pathlib import Path

from reelsift.errors import ReelsiftError

NVIDIA_DRIVER = Path("/dev/nvidiactl")


def holds_gpu() -> bool:
    """True in a Slurm job with a real NVIDIA card. Test clusters hand out GPUs that have no driver."""
    assigned = os.environ.get("CUDA_VISIBLE_DEVICES", "") not in ("", "-1", "NoDevFiles")
    return assigned and "SLURM_JOB_ID" in os.environ and NVIDIA_DRIVER.exists()


def refuse_to_crawl(cause: str) -> None:
    """To be called on falling back to the CPU, which would waste a GPU allocation for hours."""
    if holds_gpu():
        raise ReelsiftError(f"this job holds a GPU but cannot use it: {cause}")
