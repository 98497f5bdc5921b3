"""export: lays an experiment's clips out in the formats that were asked for."""

import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.export import publish
from reelsift.export.ledger import MANIFEST, Header, is_whole, updating
from reelsift.export.orders import as_table, captions_again, shortened_clips
from reelsift.export.records import Cut
from reelsift.export.samples import samples_of, shareable
from reelsift.export.store import Store
from reelsift.measures.captions import caption
from reelsift.models.vectors import vectors_of
from reelsift.records import Floats
from reelsift.selection.candidates import candidates_by_gpu_pack
from reelsift.selection.rules import NO_ANSWER
from reelsift.sources.ids import digits_of
from reelsift.stages import assign_cuts
from reelsift.stages.assignments import read_shares
from reelsift.stages.stage import Experiment, Resources, Scope, Stage
from reelsift.storage.files import read_cached_json, read_json, write_json
from reelsift.storage.layout import Layout
from reelsift.storage.packs import PackFiles, all_journals, journals_of_packs
from reelsift.storage.tables import is_whole_table, printable, read_table


def _is_whole(receipt: Path, layout: Layout) -> bool:
    content = read_cached_json(receipt)
    return (
        content is not None
        and not content["to_retry"]
        and is_whole(layout.export(content["experiment"]), content["key"])
    )


STAGE = Stage(
    name="export",
    version=2,
    scope=Scope.EXPERIMENT,
    follows=(assign_cuts.STAGE,),
    is_on=lambda settings: settings.export.formats,
    depends_on=lambda settings: settings.export.model_dump(),
    resources=lambda workload: Resources(mem_mb=2000 + workload.clips // 100, minutes=20 + workload.clips / 1000),
    is_whole=_is_whole,
)


@dataclass(frozen=True, kw_only=True)
class ExportInputs:
    clips: Path
    videos: Path
    summary: Path
    stamp: Path
    shares: Path  # The folder with each pack's orders.
    cut_receipts: list[Path]


def run(
    inputs: ExportInputs, packs: list[PackFiles], store: Store, experiment: Experiment, key: str, *, receipt: Path
) -> None:
    """`key` names this export. Its folder is no output of the rule, because Snakemake would empty it."""
    settings, layout = experiment.settings, packs[0].layout
    folder = layout.export(experiment.name)
    clips = read_table(inputs.clips).to_pandas()
    orders = read_shares(sorted(inputs.shares.glob("*.parquet")))
    orders = orders[orders["experiment"] == experiment.name]
    cuts = _cuts(orders, store, inputs.cut_receipts)
    left_out = cuts[cuts["left_out"] != ""].rename(columns={"left_out": "reason"})
    left_out = clips[["clip_id", "source"]].merge(left_out[["clip_id", "reason", "retry"]])
    if len(cuts) and cuts["retry"].all():
        raise ReelsiftError(f"no clip could be cut; {left_out['source'].iloc[0]} is {left_out['reason'].iloc[0]}")
    before = exported_clips(folder)
    _refuse_to_lose_clips(before, clips, left_out, read_table(inputs.videos).to_pandas(), folder)

    clips["footage"] = _footage(clips, packs)
    captions = _captions_of_shortened(orders, packs, store, settings)
    samples = samples_of(clips, cuts[cuts["left_out"] == ""], settings.export.splits, captions)
    header = Header(key, read_json(inputs.stamp)["selection"], settings.sample)
    with updating(folder, header, layout.set_aside(experiment.name)) as ledger:
        publish.write_formats(ledger, samples, settings, store)
        if settings.export.embeddings and len(samples):
            publish.write_embeddings(ledger, _vectors(samples["clip_id"], packs, settings))
        left_out["source"] = left_out["source"].map(shareable).astype("str")
        publish.write_descriptions(ledger, samples, left_out, settings, read_json(inputs.summary)["provenance"])
    counts = {
        "exported": len(samples),
        "removed": int((~before["clip_id"].isin(samples["clip_id"])).sum()),
        "left_out": len(left_out),
        "to_retry": int(left_out["retry"].sum()),
        "edited_files": len(ledger.edited),
        "set_aside": len(ledger.set_aside),
        "without_caption": int((samples["caption"] == "").sum()),
    }
    write_json(receipt, {"experiment": experiment.name, "key": key, "ended": time.time(), **counts})


def exported_clips(folder: Path) -> pd.DataFrame:
    """The `clip_id` and `video_id` of what an export holds now."""
    columns = ["clip_id", "video_id"]
    if not is_whole_table(folder / MANIFEST):
        return pd.DataFrame(columns=columns, dtype="str")
    return read_table(folder / MANIFEST, columns).to_pandas()


def _cuts(orders: pd.DataFrame, store: Store, cut_receipts: list[Path]) -> pd.DataFrame:
    faults = {video_id: cause for path in cut_receipts for video_id, cause in read_json(path)["faults"].items()}
    cuts = []
    for clip_id, video_id, name in orders[["clip_id", "video_id", "stored_as"]].itertuples(index=False):
        cut = store.get(name)
        if cut is None and video_id not in faults:
            raise ReelsiftError(f"the file of {clip_id} was lost or edited since it was cut; run again to cut it anew")
        cuts.append(cut or Cut(clip_id, left_out=faults[video_id], retry=True))
    return as_table(cuts)


def _refuse_to_lose_clips(
    before: pd.DataFrame, clips: pd.DataFrame, left_out: pd.DataFrame, videos: pd.DataFrame, folder: Path
) -> None:
    """A clip must not leave an export because a disk or a server is having a bad day."""
    is_unreachable = left_out["retry"] & ~left_out["reason"].str.startswith("changed:")
    at_risk = [
        before.merge(left_out[is_unreachable]),
        before.merge(videos.loc[videos["retry"], ["video_id", "source", "reason"]]),
        before.merge(clips.loc[clips["reason"].str.startswith(f"{NO_ANSWER}:"), ["clip_id", "source", "reason"]]),
    ]
    if len(lost := pd.concat(at_risk)):
        raise ReelsiftError(
            f"{folder} is left as it was, because {len(lost):,} of its clips would be lost to a fault that may pass "
            f"({lost['source'].iloc[0]}: {lost['reason'].iloc[0]}); run again once it has, "
            "or take such videos out of the sources"
        )


def _footage(clips: pd.DataFrame, packs: list[PackFiles]) -> pd.Series:
    """What a clip's split is drawn by: a local video's content, or a remote one's address."""
    names = {video_id: digits_of(video_id) for pack in packs for video_id in pack.roster.paths}
    names |= {video_id: printable(path) for pack in packs for video_id, path in pack.roster.released_paths.items()}
    return clips["video_id"].map(names).astype("str").fillna(clips["source"])


def _captions_of_shortened(
    orders: pd.DataFrame, packs: list[PackFiles], store: Store, settings: Settings
) -> dict[str, str]:
    """By `clip_id`."""
    if not captions_again(settings):
        return {}
    answers = journals_of_packs(packs).answers(caption(settings).journal, ["caption"])
    return (
        shortened_clips(orders, store, settings).set_index("clip_id")["key"].map(answers["caption"]).dropna().to_dict()
    )


def _vectors(clip_ids: pd.Series, packs: list[PackFiles], settings: Settings) -> Floats:
    tables = (candidates.measured(settings)[["clip_id", "frames_key"]] for candidates in candidates_by_gpu_pack(packs))
    keys = pd.concat(tables).set_index("clip_id")["frames_key"]
    return vectors_of(settings, all_journals(packs), clip_ids.map(keys))
