"""Split and score beside a bare decode, PySceneDetect, and the PySceneDetect and OpenCV baseline."""

import json
import sys
from pathlib import Path

from benchmarks.common import NO_MODELS, encoded, measure, reelsift_run, table
from reelsift.storage.files import read_json

EDIT = [("mdn_tears_of_steel_battle.webm", 28, 20), ("sintel_rooftops.mp4", 0, 20), ("bbb_480p_30s.mp4", 8, 20)]
TURNS = 3
X264 = ["-c:v", "libx264", "-preset", "medium", "-crf", 23]
FORMATS = {
    "H.264 720p": ("h264-720.mp4", 720, 60, X264),
    "H.264 360p": ("h264-360.mp4", 360, 60, X264),
    "H.264 4K": ("h264-2160.mp4", 2160, 12, [*X264, "-preset", "veryfast"]),
    "HEVC 1080p": ("hevc.mp4", 1080, 30, ["-c:v", "libx265", "-preset", "superfast", "-crf", 24, "-x265-params", "log-level=none"]),
    "VP9 1080p": ("vp9.webm", 1080, 30, ["-c:v", "libvpx-vp9", "-deadline", "realtime", "-cpu-used", 6, "-b:v", "4M"]),
    "AV1 1080p": ("av1.mkv", 1080, 30, ["-c:v", "libsvtav1", "-preset", 10, "-crf", 30]),
    "MPEG-2 1080p": ("mpeg2.ts", 1080, 60, ["-c:v", "mpeg2video", "-bf", 2, "-g", 15, "-b:v", "12M"]),
}  # fmt: skip


def full_hd(footage: Path) -> Path:
    """A minute of real shots, enlarged, with grain to bring the bit rate to that of real 1080p."""
    inputs = [word for name, start, seconds in EDIT for word in ("-ss", start, "-t", seconds, "-i", footage / name)]
    fitted = "".join(
        f"[{n}:v]fps=24,scale=-2:1080,crop=min(iw\\,1920):1080,scale=1920:1080,setsar=1[v{n}];" for n in range(3)
    )
    graph = f"{fitted}[v0][v1][v2]concat=3,noise=alls=4:allf=t,format=yuv420p"
    return encoded("speed/h264-1080.mp4", *inputs, "-an", "-lavfi", graph, *X264)


def inputs(footage: Path) -> dict[str, Path]:
    master = full_hd(footage)
    return {"H.264 1080p": master} | {
        label: encoded(f"speed/{name}", "-i", master, "-t", seconds, "-vf", f"scale=-2:{height}", *options)
        for label, (name, height, seconds, options) in FORMATS.items()
    }


def split_and_score(sources: list, out: Path, cores: int) -> dict[str, float]:
    usage = reelsift_run(sources, out, NO_MODELS, "--cores", str(cores))
    summary = json.loads((out / "summary.json").read_text())
    own = {key: sum(summary["stages"][stage][key] for stage in ("split", "score")) for key in ("cpu_s", "wall_s")}
    return own | {"command_s": usage.wall_s, "hours": summary["counts"]["video_hours"]}


def _turn(path: Path, out: Path, with_opencv: bool) -> list[float]:
    ours = split_and_score([path], out, cores=1)
    peers = (
        measure([sys.executable, "-m", "benchmarks.peers", name, path])
        for name in ["decode", "baseline"][: 1 + with_opencv]
    )
    return [ours["hours"], ours["cpu_s"], *(float(seconds) for peer in peers for seconds in peer.output.split())]


def run(footage: Path, work: Path) -> str:
    rows = []
    for label, path in inputs(footage).items():
        # OpenCV's wheels have no software decoder for AV1.
        turns = [_turn(path, work / f"{path.name}-{turn}", "AV1" not in label) for turn in range(TURNS)]
        hours, cpu, bare, *others = map(min, zip(*turns, strict=True))
        peers = [f"{seconds:.1f} ({seconds / cpu:.1f}x)" for seconds in others] or ["cannot read it"] * 2
        rows.append([f"{label}, {hours * 3600:.0f} s", f"**{cpu:.2f}**", f"{bare:.1f} ({bare / cpu:.2f}x)", *peers])
    return table(["input", "reelsift", "bare decode", "PySceneDetect", "baseline"], rows)


def looped(footage: Path, minutes: int) -> Path:
    return encoded(f"speed/{minutes}-minutes.mp4", "-stream_loop", minutes - 1, "-i", full_hd(footage), "-c", "copy")


def two_cores(footage: Path, work: Path) -> str:
    short = [
        encoded(f"speed/short/{n}.mp4", "-ss", n % 6 * 10, "-t", 10, "-i", inputs(footage)["H.264 720p"], "-c", "copy")
        for n in range(60)
    ]
    rows = []
    for label, sources in ("one 1080p video of 5 minutes", [looped(footage, 5)]), ("60 720p videos of 10 s", short):
        one, two = (split_and_score(sources, work / f"{len(sources)}-{cores}", cores) for cores in (1, 2))
        rows.append(
            [
                label,
                *(f"{r['wall_s']:.1f} ({r['command_s']:.1f})" for r in (one, two)),
                f"{one['wall_s'] / two['wall_s']:.2f}x",
            ]
        )
    return table(["input", "one core", "two cores", "gain"], rows)


def memory(footage: Path, work: Path) -> str:
    rows = []
    for minutes in (1, 120):
        out = work / f"memory-{minutes}"
        reelsift_run([looped(footage, minutes)], out, NO_MODELS, "--cores", "2", "--", "--until", "split")
        [cost] = out.glob("work/split/*/*.cost")
        stored = sum(cost.with_suffix(ending).stat().st_size for ending in (".parquet", ".frames"))
        rows.append([minutes, read_json(cost)["peak_mb"], f"{stored / 1e6:.1f}"])
    return table(["minutes of 1080p", "peak memory, MB", "stored, MB"], rows)
