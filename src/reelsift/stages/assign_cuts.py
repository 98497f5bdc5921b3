"""assign, after select: finds the packs in which a selected clip still lacks its file, or its file a caption."""

from pathlib import Path

import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq

from reelsift.export.orders import ORDER_COLUMNS, captions_again, lacks_stills, order_of
from reelsift.export.store import Store, cutting_key
from reelsift.measures.captions import caption
from reelsift.selection.candidates import Candidates
from reelsift.stages import cut, recaption, refetch, select
from reelsift.stages.assignments import AssignmentWriter, gpu_wildcard, is_whole_assignment
from reelsift.stages.stage import Experiment, Resources, Scope, Stage
from reelsift.storage.packs import PackFiles, Roster, by_gpu_pack
from reelsift.storage.tables import check_stamp

STAGE = Stage(
    name="assign_cuts",
    rule="assign",
    scope=Scope.RUN,
    follows=(select.STAGE,),
    is_on=lambda settings: settings.export.formats,
    depends_on=lambda settings: (cutting_key(settings.export), settings.export.needs_stills),
    shared_by=lambda experiment: cutting_key(experiment.settings.export),
    assigns=(refetch.STAGE, cut.STAGE, recaption.STAGE),
    resources=lambda workload: Resources(mem_mb=2000 + workload.clips // 500, minutes=20 + workload.clips / 1e4),
    is_whole=is_whole_assignment,
)


def run(
    packs: list[PackFiles],
    clips_files: list[Path],
    store: Store,
    experiments: list[Experiment],
    *,
    index: Path,
    shares: Path,
) -> None:
    """`clips_files` has each experiment's clips.parquet. `packs` has a pack once for each way in which it was split."""
    writer = AssignmentWriter(index, shares)
    selected = pd.concat(map(_selected_clips, clips_files, experiments), ignore_index=True)
    rows_by_video = selected.groupby("video_id").indices
    for members in by_gpu_pack(packs):
        all_orders, clips_to_cut = [], 0
        for roster in {pack.roster.pack: pack.roster for pack in members}.values():
            scans_files = [pack.scans for pack in members if pack.roster.pack == roster.pack]
            clips = selected.take([row for key in roster.sources for row in rows_by_video.get(key, ())])
            orders, to_cut = _assign_cut(writer, roster, clips, scans_files, store, experiments)
            all_orders.append(orders)
            clips_to_cut += to_cut
        if measures := [caption(e.settings) for e in experiments if captions_again(e.settings)]:
            candidates = Candidates(members)
            writer.journals |= candidates.journals.sizes(measure.journal for measure in measures)
            steps = recaption.steps(candidates, pd.concat(all_orders), store, experiments)
            if to_caption := clips_to_cut + sum(len(step.pending) for step in steps):
                writer.add_job("recaption", gpu_wildcard(candidates.journals.gpu_pack), clips=to_caption)
    writer.finish()


def _selected_clips(clips_file: Path, experiment: Experiment) -> pd.DataFrame:
    check_stamp(schema := pq.read_schema(clips_file), clips_file)
    columns = [name for name in ORDER_COLUMNS if name in schema.names]
    clips = pq.read_table(clips_file, columns=columns, filters=pc.field("verdict") == "selected").to_pandas()
    return clips.reindex(columns=ORDER_COLUMNS).assign(experiment=experiment.name).astype({"overlays": "str"})


def _assign_cut(
    writer: AssignmentWriter,
    roster: Roster,
    clips: pd.DataFrame,
    scans_files: list[Path],
    store: Store,
    experiments: list[Experiment],
) -> tuple[pd.DataFrame, int]:
    """Writes the pack's orders, and returns them with the number of those that need work."""
    exports = {experiment.name: experiment.settings.export for experiment in experiments}
    cutting, videos = experiments[0].settings.export.cutting, cut.readable_videos(scans_files, roster)
    names, to_open, to_cut = [], {}, 0
    for clip in clips.to_dict("records"):
        video = videos[clip["video_id"]]
        names.append(store.name(video, order_of(clip, cutting)))
        stored = store.get(names[-1])
        to_cut += stored is None or lacks_stills(stored, exports[clip["experiment"]])
        if stored is None and video.copy:
            to_open[video.video_id] = video
    orders = clips.assign(stored_as=pd.Series(names, index=clips.index, dtype="str"))
    writer.add_share(roster.pack, orders)
    if to_cut:
        writer.add_job("cut", roster.pack, clips=to_cut)
    if to_open:
        writer.add_refetch(roster.pack, to_open.values())
    return orders, to_cut
