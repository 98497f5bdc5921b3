"""What the review page works on: the queues of clips, and the decisions so far."""

import threading
import time
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reelsift.reports.results import Results
from reelsift.reports.stored_frames import StoredFrames
from reelsift.reports.thumbnails import describe
from reelsift.review_ui.preview import preview
from reelsift.review_ui.search import Search
from reelsift.selection.decisions.changes import Change
from reelsift.selection.decisions.collect import collect
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.log import LogWriter
from reelsift.selection.decisions.safekeeping import date_sheets, sheet_versions
from reelsift.selection.decisions.sample import Sample, draw_sample, latest_sample, save_sample
from reelsift.sources.transfer.folders import kept_copy

# Not even the caption, which only selected clips have.
SHOWN_BLIND = ("clip_id", "name", "title", "start_s", "end_s", "width", "height")


class ReviewSession:
    def __init__(self, results: Results) -> None:
        self.results, self.stored = results, StoredFrames(results.packs)
        self.search = Search(self.results, self.stored)
        self.ids = pd.Index(self.results.clips["clip_id"])
        self.preview = lru_cache(8)(self._preview)
        self._folder, self._log = results.layout.decisions, LogWriter(results.layout.decisions)
        self._layout, self._other_files = results.layout, results.settings.decisions
        self._encoding = results.settings.tables.encoding
        self._decisions = {d.clip_id: d for d in collect(self._layout, self._other_files, self._encoding)}
        self._dated_sheets: dict[Path, tuple[int, int]] = {}
        self._sample = latest_sample(self._folder)
        self._history: list[tuple[Change, Decision]] = []  # Each change, with what stood before it.
        self._lock = threading.RLock()

    def sample(self, redraw: bool = False) -> Sample:
        with self._lock:
            if redraw or not self._sample:
                save_sample(self._folder, drawn := draw_sample(self.results.clips, np.random.default_rng()))
                self._sample = drawn
            return self._sample

    def queue(self, blind: bool) -> tuple[list[str], int]:
        """The clips that are left of the test set or of the unsure ones, and how many are done."""
        if blind:
            ids = pd.Index(list(self.sample().strata))
            ids = ids[ids.isin(self.ids)]
        else:
            ids = self.ids[self.results.clips["verdict"] == "review"].sort_values()
        left = [clip_id for clip_id in ids if self._accepted(clip_id, blind) is None]
        return left, len(ids) - len(left)

    def describe(self, clip_id: str, blind: bool) -> dict[str, Any]:
        row = self._row(clip_id)
        [card] = describe(row.assign(verdict=row["machine_verdict"], reason=row["machine_reason"]))
        if (caption := self._decision(clip_id).caption) is not None:
            card["caption"] = caption
        shown = {name: card[name] for name in SHOWN_BLIND} if blind else card
        return shown | {"accepted": self._accepted(clip_id, blind)}

    def judge(self, clip_id: str, accepted: bool, blind: bool) -> None:
        sample = self.sample() if blind else None
        self._change(clip_id, accepted=accepted, **({"test_set": sample.name} if sample else {}))

    def caption(self, clip_id: str, text: str) -> None:
        """An empty text gives the machine its word back."""
        self._change(clip_id, caption=text.strip() or None)

    def undo(self) -> str | None:
        """Returns the clip whose latest change was taken back."""
        with self._lock:
            if not self._history:
                return None
            change, before = self._history[-1]
            # Writing the earlier state back would erase what others have said in the meantime.
            self._log.append_change(Change(time.time(), change.clip_id, {}, undoes=change.time))
            self._decisions[change.clip_id] = before
            self._history.pop()
            return change.clip_id

    def _change(self, clip_id: str, **fields: Any) -> None:
        with self._lock:
            self._date_saved_sheets()
            before, videos = self._decision(clip_id), self.results.videos
            frames = int(videos.loc[videos["video_id"] == before.video_id, "frames"].iloc[0])
            change = Change(time.time(), clip_id, fields | {"video_frames": frames})
            self._log.append_change(change)
            self._decisions[clip_id] = replace(before, **change.fields)
            self._history.append((change, before))

    def _date_saved_sheets(self) -> None:
        """What the sheets say by now is older than the next change, wherever they are copied later."""
        versions = sheet_versions(self._layout, self._other_files)
        if versions != self._dated_sheets:
            date_sheets(self._layout, self._other_files, self._encoding)
            self._dated_sheets = versions

    def _decision(self, clip_id: str) -> Decision:
        return self._decisions.get(clip_id) or Decision(clip_id)

    def _accepted(self, clip_id: str, blind: bool) -> bool | None:
        decision = self._decisions.get(clip_id)
        return decision.accepted if decision and (not blind or decision.test_set == self.sample().name) else None

    def _row(self, clip_id: str) -> pd.DataFrame:
        return self.results.clips.take([self.ids.get_loc(clip_id)])

    def _preview(self, clip_id: str) -> bytes | None:
        clip, pack = self._row(clip_id).iloc[0], self.stored.pack_of(clip_id)
        videos = pack.videos([clip.video_id]) if pack else []
        return preview(kept_copy(self.results.layout, videos[0]), clip.start_s, clip.end_s) if videos else None
