"""The candidate clips of a GPU pack, with the verdicts that one experiment's settings give them step by step."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd
import pyarrow as pa

from reelsift.config.settings import Settings
from reelsift.measures.measure import Measure
from reelsift.measures.registry import measures_of
from reelsift.models.journal_names import review_journal
from reelsift.records import Video
from reelsift.selection.bounds import VIDEO_COLUMNS, table_columns
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.follow import apply_verdicts
from reelsift.selection.measured import apply_measure
from reelsift.selection.review import ANSWER_TYPES, apply_review
from reelsift.selection.rule_columns import with_rule_columns
from reelsift.selection.rules import apply_rules, cap_reviews
from reelsift.selection.videos import video_filter_reason
from reelsift.sources.metadata import SPAN_KEY, SourceRow, given_captions, given_values
from reelsift.storage.journal import Journals
from reelsift.storage.packs import PackFiles, by_gpu_pack, journals_of_packs
from reelsift.storage.tables import printable, read_table


class Candidates:
    """Reads each file once, however many experiments ask."""

    def __init__(self, packs: Sequence[PackFiles]) -> None:
        """The packs belong to one GPU pack."""
        self.packs = packs
        self.journals: Journals = journals_of_packs(packs)
        self._reviews: dict[str, pd.DataFrame] = {}

    def videos(self, settings: Settings) -> list[Video]:
        """This run's sources, with the bounds on videos applied to what the decode found."""
        videos = []
        for video in self._source_videos:
            reason = video.status != "failed" and video_filter_reason(video, settings.videos)
            videos.append(replace(video, status="filtered", reason=reason) if reason else video)
        return videos

    @cached_property
    def reference_videos(self) -> list[Video]:
        return [video for pack in self.packs if pack.roster.reference for video in pack.videos(pack.roster.reference)]

    @cached_property
    def decisions(self) -> dict[str, list[Decision]]:
        """By video, oldest first. One that was made on a video with another number of frames is left out."""
        frames = {video.video_id: video.frames for video in self._source_videos}
        by_video = defaultdict(list)
        for decision in (Decision(**row) for pack in self.packs for row in pack.roster.decisions):
            if decision.video_frames in (None, frames[decision.video_id]):
                by_video[decision.video_id].append(decision)
        return dict(by_video)

    def reference_clips(self) -> pd.DataFrame:
        return self._clips_of(self.reference_videos)

    def measured(self, settings: Settings) -> pd.DataFrame:
        """With the measures that every run takes and the user's own columns, but no verdict."""
        clips = self._clips_of([video for video in self.videos(settings) if video.status == "ok"])
        if named := table_columns(settings):
            clips = clips.merge(given_values(self._source_rows, named), how="left", on=SPAN_KEY)
        return clips

    def ruled(self, settings: Settings) -> pd.DataFrame:
        """With the verdict of the rules and of the optional measures that precede review."""
        clips = apply_rules(self.measured(settings), settings)
        for measure in measures_of(settings, "measure"):
            clips = apply_measure(clips, measure, self.answers(measure), settings)
        return cap_reviews(clips, settings)

    def reviewed(self, settings: Settings, with_people: bool = True) -> pd.DataFrame:
        """With the reviewer's verdict, and then people's."""
        journal = review_journal(settings)
        if journal not in self._reviews:
            self._reviews[journal] = self.journals.answers(journal, list(ANSWER_TYPES))
        clips = apply_review(self.ruled(settings), self._reviews[journal], settings)
        return apply_verdicts(clips, self.decisions if with_people else {})

    def deduplicated(self, settings: Settings, removed: pd.DataFrame, with_people: bool) -> pd.DataFrame:
        """With dedup's verdict. `removed` has its rows for these settings, indexed by `clip_id`."""
        clips = self.reviewed(settings, with_people)
        removed = removed.reindex(clips["clip_id"]).set_axis(clips.index)
        clips = clips.assign(
            verdict=removed["verdict"].fillna(clips["verdict"]),
            reason=removed["reason"].fillna(clips["reason"]),
            duplicate_of=removed["duplicate_of"],
        )
        return self._with_sound_sources(clips) if measures_of(settings, "sound") else clips

    def answers(self, measure: Measure) -> pd.DataFrame:
        """Indexed by key, and read anew each time, since the job itself may be adding to them."""
        answers = self.journals.answers(measure.journal, [*measure.columns, "unreadable"])
        return answers.drop(measure.lost_keys(answers, self.journals.root)) if measure.lost_keys else answers

    @cached_property
    def _source_videos(self) -> list[Video]:
        return [video for pack in self.packs for video in pack.videos(pack.roster.sources)]

    @cached_property
    def _source_rows(self) -> list[SourceRow]:
        return [row for pack in self.packs for row in pack.source_rows()]

    @cached_property
    def _all_clips(self) -> pd.DataFrame:
        clips = pd.concat(map(_clips_in_use, self.packs), ignore_index=True)
        return clips.merge(given_captions(self._source_rows), how="left")

    def _clips_of(self, videos: list[Video]) -> pd.DataFrame:
        rows = [(v.video_id, printable(v.source), v.width, v.height, v.fps) for v in videos if v.status == "ok"]
        table = pd.DataFrame(rows, columns=["video_id", "source", *VIDEO_COLUMNS])
        types = {"video_id": "str", "source": "str", "width": int, "height": int, "fps": float}
        return self._all_clips.merge(table.astype(types), on="video_id")

    def _with_sound_sources(self, clips: pd.DataFrame) -> pd.DataFrame:
        """Adds what tells which file a clip's sound and subtitles come from."""
        stamps = {v.video_id: f"{v.size_bytes}-{v.mtime_ns}-{v.checksum}" for v in self._source_videos}
        files = {key: file for pack in self.packs for key, file in pack.roster.subtitles.items()}
        stated = ((row["video_id"], row.get("facts", {}).get("subtitle_urls")) for row in reversed(self._source_rows))
        by_video = {
            "source_stamp": stamps,
            "subtitle_file": {key: path for key, (path, _) in files.items()},
            "subtitle_version": {key: version for key, (_, version) in files.items()},
            "subtitle_url": {key: urls.split()[0] for key, urls in stated if urls and key not in files},
        }
        return clips.assign(**{name: clips["video_id"].map(values) for name, values in by_video.items()})


def candidates_by_gpu_pack(packs: Iterable[PackFiles]) -> Iterator[Candidates]:
    """One at a time, so that memory stays small and each is judged on the very answers that its model jobs saw."""
    return map(Candidates, by_gpu_pack(packs))


def _clips_in_use(pack: PackFiles) -> pd.DataFrame:
    """A video that was packed again later has clips in both packs, and only the later ones count."""
    clips = read_table(pack.clips).to_pandas(types_mapper=_keep_lists)
    clips = clips[clips["video_id"].isin([*pack.roster.sources, *pack.roster.reference])]
    files = {"frames_file": pack.frames, "traces_file": pack.traces, "scans_file": pack.scans}
    return with_rule_columns(clips, pack.rule_columns).assign(**{name: str(path) for name, path in files.items()})


def _keep_lists(kind: pa.DataType) -> pd.ArrowDtype | None:
    return pd.ArrowDtype(kind) if pa.types.is_list(kind) else None  # Otherwise every row gets an array of its own.
