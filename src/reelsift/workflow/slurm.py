"""Ways round the habits of Snakemake's Slurm plugins."""

import os
import re
import shlex
import shutil

from reelsift.storage.files import atomic
from reelsift.storage.layout import Layout

COMMANDS = ("sacct", "sacctmgr", "sbatch", "scancel", "scontrol", "sinfo", "squeue", "srun")
USUAL_PARTITIONS = {False: "cpu", True: "gpu"}  # By whether the job has a GPU, where nothing names one.
GPU_MODEL = re.compile(r"[\w.]+")  # The plugin refuses any other `gpu_model`.


def keep_slurm_conf(layout: Layout) -> None:
    """The plugins unset SLURM_CONF, in every job and in a driver that is a job. So Slurm's commands set it again."""
    if not (configuration := os.environ.get("SLURM_CONF")):
        return
    folder = layout.work / "slurm-commands"
    others = os.pathsep.join(path for path in os.get_exec_path() if path != str(folder))
    for command in COMMANDS:
        if program := shutil.which(command, path=others):
            with atomic(folder / command) as draft:
                draft.write_text(
                    f'#!/bin/sh\nSLURM_CONF={shlex.quote(configuration)} exec {shlex.quote(program)} "$@"\n'
                )
                draft.chmod(0o755)
    os.environ["PATH"] = os.pathsep.join([str(folder), others])


def gpu_request(gpu_type: str | None) -> tuple[int | str, str | None]:
    """The resources `gpu` and `gpu_model` for one card. A type such as a100-80gb has to travel in the first."""
    if gpu_type and not GPU_MODEL.fullmatch(gpu_type):
        return f"{gpu_type}:1", None
    return 1, gpu_type
