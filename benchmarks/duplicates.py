"""Planted copies of real clips: how many each method finds, and how many distinct clips it merges."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import encoded, reelsift_run, table
from reelsift.dedup.groups import KEPT, find_duplicates
from reelsift.dedup.table import make_matcher
from reelsift.models.journal_names import embed_journal
from reelsift.models.vectors import as_array
from reelsift.selection.candidates import candidates_by_gpu_pack
from reelsift.storage.packs import journals_of_packs
from reelsift.workflow.latest import latest_results
from training.footage import CACHE, labelled_videos

CAPTION = "drawtext=text='And then nobody said a word':fontcolor=white:borderw=2:fontsize=h/14:x=(w-tw)/2:y=h*0.88"
LOGO = "drawbox=x=iw*0.84:y=ih*0.05:w=iw*0.12:h=ih*0.12:c=red:t=fill,drawtext=text=TV:fontcolor=white:fontsize=h/10:x=w*0.86:y=h*0.07"
COPIES = {
    "re-encoded": ("null", 32), "rescaled": ("scale=iw/2:-2", 26), "cropped to 80%": ("crop=iw*0.8:ih*0.8", 23),
    "letterboxed": ("pad=iw:ih*1.34:0:(oh-ih)/2", 23), "flipped": ("hflip", 23), "subtitled": (CAPTION, 23),
    "with a logo": (LOGO, 23), "at 15 fps": ("fps=15", 23), "starting up to 1 s later": ("null", 23),
}  # fmt: skip
# Every clip is to be embedded, and a copy is to be one clip whatever it looks like.
EVERY_CLIP = ["review.backend=none", "score.min_score=0", "score.reject={blurred: null, static: null, shaking: null}"]


def run(footage: Path, work: Path) -> str:
    clips, frames, settings = planted(footage)
    originals = clips.index[clips["kind"] == ""].to_numpy()
    mean = frames.mean(axis=1, dtype=np.float32)
    mean = (mean / np.linalg.norm(mean, axis=1, keepdims=True)).astype(np.float16)
    bits = np.unpackbits(np.frombuffer(bytes.fromhex("".join(clips["dhash"])), np.uint8)).reshape(len(clips), -1)
    middle = frames[:, 3].astype(np.float32)
    files = [
        hashlib.md5(Path(s).read_bytes() + str(f).encode()).digest()
        for s, f in clips[["source", "start_frame"]].to_numpy()
    ]
    with_vectors, without = (make_matcher(clips, vectors, 0, settings, 2) for vectors in (mean, None))
    methods = {
        "reelsift": lambda among: find_duplicates(with_vectors, among),
        "reelsift without embeddings": lambda among: find_duplicates(without, among),
        "MD5": _pairwise(np.equal.outer(*[pd.factorize(np.array(files))[0]] * 2)),
        "dHash within 4 bits": _pairwise((bits[:, None] != bits[None]).sum(axis=2) <= 12),
        "middle frame at 0.98": _pairwise(middle @ middle.T >= 0.98),
    }

    rows, totals = [], np.zeros(len(methods))
    for kind in COPIES:
        copies = clips[clips["kind"] == kind]
        found = []
        for method in methods.values():
            original = method(np.union1d(originals, copies.index))
            group = np.where(original == KEPT, np.arange(len(clips)), original)
            found.append(int((group[copies.index] == group[copies["origin"]]).sum()))
        totals += found
        rows.append([f"{kind} ({len(copies)})", *(f"{count / len(copies):.0%}" for count in found)])
    copies = len(clips) - len(originals)
    rows.append([f"**all copies found** ({copies})", *(f"**{count / copies:.1%}**" for count in totals)])
    merged = [(method(originals)[originals] != KEPT).mean() for method in methods.values()]
    rows.append([f"**distinct clips merged** ({len(originals)})", *(f"**{share:.1%}**" for share in merged)])
    return table(["copy (clips)", *methods], rows)


def planted(footage: Path):
    """The originals' clips and then their copies, each one's frame vectors, and the settings of de-duplication."""
    sources = [video.path for video in labelled_videos(footage)]
    out = CACHE / "duplicates-run"
    reelsift_run(sources, out, EVERY_CLIP)
    originals = pd.read_parquet(out / "clips.parquet").query("verdict != 'rejected'")
    planted_from = originals.query("duration_s >= 2.5").groupby("video_id").head(4)
    copies = {}
    for number, clip in enumerate(planted_from.itertuples()):
        for kind, (filters, crf) in COPIES.items():
            late = min((0.4, 0.7, 1)[number % 3], clip.duration_s - 2.1) * clip.fps if "later" in kind else 0
            first, end = clip.start_frame + int(late), clip.end_frame
            graph = f"trim=start_frame={first}:end_frame={end},setpts=N/({clip.fps}*TB),{filters},scale=trunc(iw/2)*2:trunc(ih/2)*2"
            name = f"copies/{Path(clip.source).stem}-{first}-{end}-{kind[:6].replace(' ', '')}.mp4"
            options = [
                "-an",
                "-vf",
                graph,
                "-fps_mode",
                "vfr",
                "-preset",
                "veryfast",
                "-crf",
                crf,
                "-pix_fmt",
                "yuv420p",
            ]
            copies[str(encoded(name, "-i", clip.source, *options))] = kind, clip.clip_id
    reelsift_run([*sources, *copies], out, EVERY_CLIP)

    results = latest_results(out)
    reviewed = (candidates.reviewed(results.settings) for candidates in candidates_by_gpu_pack(results.packs))
    clips = pd.concat(reviewed).query("verdict == 'selected'")
    clips["kind"] = [copies.get(source, ("", ""))[0] for source in clips["source"]]
    clips = clips.sort_values(["kind", "clip_id"], ignore_index=True)
    origin = [copies.get(source, ("", own))[1] for source, own in clips[["source", "clip_id"]].to_numpy()]
    clips["origin"] = pd.Index(clips["clip_id"]).get_indexer(origin)
    vectors = {}
    for journal in journals_of_packs(results.packs).tables(embed_journal(results.settings), ["frames"]):
        vectors |= dict(zip(journal["frames_key"].to_pylist(), as_array(journal["frames"]), strict=True))
    return clips, np.stack([vectors[key] for key in clips["frames_key"]]), results.settings.dedup


def _pairwise(matches: np.ndarray):
    """A peer's rule, applied as ours is: each clip goes if it matches one that is kept."""

    def method(among: np.ndarray) -> np.ndarray:
        original, kept = np.full(len(matches), KEPT), []
        for clip in among:
            if twins := [other for other in kept if matches[clip, other]]:
                original[clip] = twins[0]
            else:
                kept.append(clip)
        return original

    return method
