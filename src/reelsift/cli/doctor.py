"""`reelsift doctor`: finds what would stop a run, before any job is queued."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import av
import httpx

from reelsift.config.files import read_yaml
from reelsift.config.load import variants
from reelsift.config.settings import Cluster, Review, Settings
from reelsift.errors import ReelsiftError
from reelsift.measures.registry import measures_of
from reelsift.models.ollama import describe_model, models_dir, ollama_server
from reelsift.network.faults import is_loopback
from reelsift.sources.expand import all_sources
from reelsift.workflow.planning import draft_plan
from reelsift.workflow.slurm import USUAL_PARTITIONS

PROJECT_PROFILE = Path("slurm/config.yaml")
CODECS = ["h264", "hevc", "vp8", "vp9", "libdav1d", "mpeg2video", "mpeg4"]


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "fault"]
    subject: str
    text: str


def examine(settings: Settings) -> Iterator[Finding]:
    yield _sources(settings)
    yield _program("ffprobe", "install FFmpeg: conda install -c conda-forge ffmpeg")
    missing = [codec for codec in CODECS if codec not in av.codecs_available]
    yield _verdict(
        not missing, "codecs", ", ".join(CODECS), f"PyAV lacks {', '.join(missing)}; pip install --force-reinstall av"
    )
    experiments = variants(settings).values()
    embedders = {s.embed.model for s in experiments if s.embed.enabled or s.review.backend == "builtin"}
    yield from (_hub_model(model, "open_clip_config.json") for model in sorted(embedders))
    measures = [measure for s in experiments for measure in measures_of(s)]
    wanted = {weights.name: weights.holds for measure in measures for weights in measure.weights if not weights.sha256}
    yield from (_hub_model(model, holds) for model, holds in sorted(wanted.items()) if model not in embedders)
    servers = [*(s.review for s in experiments), *(m.chat_model.settings for m in measures if m.chat_model)]
    for review in {review.model_dump_json(): review for review in servers}.values():
        yield from _reviewer(review)
    if embedders or wanted or any(review.backend == "transformers" for review in servers):
        yield _torch()
    yield from _slurm(settings.cluster)


def _verdict(is_well: bool, subject: str, well: str, mend: str) -> Finding:
    return Finding("ok", subject, well) if is_well else Finding("fault", subject, mend)


def _sources(settings: Settings) -> Finding:
    if not settings.sources and not settings.archive.fields:
        return Finding("note", "sources", "none are set; name them in config/config.yaml or to `reelsift run`")
    # A whole query may take hours to collect.
    glimpse = settings.model_copy(update={"archive": settings.archive.model_copy(update={"limit": 1})})
    try:
        totals = draft_plan(glimpse, on_cluster=False).plan.totals
    except ReelsiftError as error:
        return Finding("fault", "configuration", str(error))
    note = (
        "; of an Archive query, only the first item" if any(s.startswith("ia:") for s in all_sources(settings)) else ""
    )
    return Finding(
        "ok", "configuration", f"videos: {totals.listed_videos:,}, {totals.listed_bytes / 1e9:,.2f} GB{note}"
    )


def _program(name: str, mend: str) -> Finding:
    path = shutil.which(name)
    return _verdict(path is not None, name, str(path), f"not on PATH; {mend}")


def _hub_model(model: str, telling_file: str) -> Finding:
    if model.startswith("/"):
        is_there = Path(model).is_file() or Path(model, telling_file).exists()
        return _verdict(is_there, "model", model, f"{model} holds no {telling_file}; name the model's own folder")
    import huggingface_hub as hub

    try:
        if isinstance(hub.try_to_load_from_cache(model, telling_file), str):
            return Finding("ok", "model", f"{model} is in the Hugging Face cache")
        hub.get_hf_file_metadata(hub.hf_hub_url(model, telling_file))
    except Exception as error:  # The hub's client raises its own, its HTTP library's and the system's.
        return Finding(
            "fault",
            "model",
            f"{model} cannot be had from here ({type(error).__name__}); check its name, or name a local folder",
        )
    return Finding("note", "model", f"{model} will be downloaded by the first run")


def _reviewer(review: Review) -> Iterator[Finding]:
    if review.backend == "ollama":
        yield _ollama(review)
    elif review.backend == "transformers":
        yield _hub_model(review.transformers_model, "config.json")
    elif review.backend == "openai" and review.url:
        yield _openai_server(review, review.url)
    elif review.backend == "openai":
        yield _program(review.server_command[0], "install it, or give its full path in review.server_command")
        if review.fetches_from_hub:
            yield _hub_model(review.model, "config.json")


def _ollama(review: Review) -> Finding:
    try:
        if review.url:
            digest, thinks = describe_model(review, review.url)
        else:
            with ollama_server(review, log=subprocess.DEVNULL) as url:
                digest, thinks = describe_model(review, url)
    except ReelsiftError as error:
        if not review.url and "lacks the model" in str(error):
            mend = "the first run pulls it if this host has internet; else copy it there, or set review.models_dir"
            return Finding("fault", "ollama", f"{review.model} is not in {models_dir(review)}; {mend}")
        return Finding("fault", "ollama", str(error))
    if thinks:
        return Finding("note", "ollama", f"{review.model} thinks, and may give no answer; prefer an instruct build")
    return Finding("ok", "ollama", f"{review.model} ({digest[:12]})")


def _openai_server(review: Review, url: str) -> Finding:
    key = os.environ.get(review.api_key_env, "").strip()
    try:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        response = httpx.get(f"{url.rstrip('/')}/models", headers=headers, timeout=30, trust_env=not is_loopback(url))
        names = [model["id"].removeprefix("models/") for model in response.raise_for_status().json()["data"]]
    except (httpx.HTTPError, ValueError, KeyError) as error:
        cause = (
            f"HTTP {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        )
        return Finding(
            "fault", "server", f"{url} gave no list of models ({cause}); check review.url and ${review.api_key_env}"
        )
    return _verdict(review.model in names, "server", url, f"{url} lacks {review.model}; it has {', '.join(names[:8])}")


def _torch() -> Finding:
    # In a process of its own, so that a broken install is a finding.
    code = "import torch; print(torch.version.cuda, torch.cuda.is_available() and torch.cuda.get_device_name())"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    if done.returncode:
        return Finding("fault", "torch", f"cannot be imported; reinstall it: {done.stderr.strip().splitlines()[-1:]}")
    cuda, _, device = done.stdout.strip().partition(" ")
    if device != "False":
        return Finding("ok", "GPU", f"{device}, CUDA {cuda}")
    if cuda == "None":
        return Finding(
            "note", "GPU", "torch is a CPU build, and jobs that hold a GPU will fail; pip install torch from PyPI"
        )
    return Finding("note", "GPU", f"none on this host; torch is built for CUDA {cuda}")


def _slurm(cluster: Cluster) -> Iterator[Finding]:
    listing = _output(["sinfo", "--noheader", "--format", "%R|%G|%l"])
    if listing is None:
        yield Finding("note", "Slurm", "none answers here; runs will be local")
        return
    rows = [line.split("|") for line in listing.splitlines()]
    defaults = _defaults_of_profile()
    partitions = {
        "cpu_partition": cluster.cpu_partition or defaults.get("slurm_partition") or USUAL_PARTITIONS[False],
        "gpu_partition": cluster.gpu_partition or defaults.get("slurm_partition") or USUAL_PARTITIONS[True],
        "transfer_partition": cluster.transfer_partition or "",
    }
    for key, names in partitions.items():
        for name in filter(None, names.split(",")):
            known = ", ".join(sorted({row[0] for row in rows}))
            own = [row for row in rows if row[0] == name]
            yield _verdict(bool(own), key, name, f"there is no partition '{name}'; set cluster.{key} to one of {known}")
            if own and (limit := _minutes(own[0][2])) < cluster.max_minutes:
                yield Finding("note", key, f"'{name}' allows {limit} minutes; set cluster.max_minutes to that")
            if own and key == "gpu_partition":
                cards = ",".join(row[1] for row in own)
                wanted = f"gpu:{cluster.gpu_type}:" if cluster.gpu_type else "gpu:"
                yield _verdict(
                    wanted in cards,
                    "GPU type",
                    cards,
                    f"'{name}' offers {cards}; mend cluster.gpu_type or the partition",
                )
    accounts = _output(["sacctmgr", "--noheader", "--parsable2", "show", "associations", "format=account"])
    if accounts and (account := cluster.account or defaults.get("slurm_account")):
        mend = f"there is no account '{account}'; mend cluster.account"
        yield _verdict(account.lower() in accounts.split(), "account", account, mend)


def _defaults_of_profile() -> dict[str, str]:
    """The `default-resources` of the profile that `--profile slurm` finds from here."""
    defaults = read_yaml(PROJECT_PROFILE).get("default-resources") if PROJECT_PROFILE.exists() else None
    pairs = defaults.items() if isinstance(defaults, dict) else (text.split("=", 1) for text in defaults or [])
    return {name: str(value).strip("'\"") for name, value in pairs}


def _minutes(limit: str) -> float:
    """Of Slurm's [days-][hours:]minutes:seconds."""
    if not limit[0].isdigit():
        return float("inf")
    days, _, clock = limit.rpartition("-")
    *hours, minutes, _ = clock.split(":")
    return (int(days or 0) * 24 + int(hours[0] if hours else 0)) * 60 + int(minutes)


def _output(command: list[str]) -> str | None:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=30).stdout
    except (OSError, subprocess.SubprocessError):
        return None
