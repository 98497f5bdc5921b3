"""Reads what cut stored, and finds the files that show so little of their clip that its caption may not fit."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reelsift.export.samples import MUCH_SHORTENED
from reelsift.export.store import Store
from reelsift.jobs import candidates
from reelsift.measures import captions
from reelsift.planning.plan import Plan
from reelsift.storage.layout import Job
from reelsift.storage.tables import read_table


def cuts_of(plan: Plan, experiment: str, jobs: list[Job]) -> pd.DataFrame:
    table = pa.concat_tables(read_table(plan.layout.output(job)) for job in jobs)
    return table.filter(pc.field("experiment") == experiment).drop_columns("experiment").to_pandas()


def shortened_clips(plan: Plan, job: Job) -> pd.DataFrame:
    """Those of a recaption job, with their files' stills and their `key` in the journal. A person's caption stands."""
    experiment = plan.experiments_of(job)[0]
    settings, cuts = plan.variants[experiment], cuts_of(plan, experiment, plan.needs(job))
    cuts = cuts[(cuts["left_out"] == "") & (cuts["kept"] < MUCH_SHORTENED)]
    columns = ["clip_id", "camera_motion", "camera_direction", "caption_is_edited"]
    cuts = cuts.merge(read_table(plan.layout.results(experiment) / "clips.parquet", columns).to_pandas())
    cuts, store = cuts[~cuts["caption_is_edited"]], Store.of(plan.layout, settings.export)
    cuts = cuts.assign(frames_file=[str(store.stills_file(file)) for file in cuts["file"]], frames_offset=0)
    return cuts.assign(key=captions.caption(settings).subject(cuts))


def new_captions(plan: Plan, experiment: str) -> dict[str, str]:
    """By `clip_id`."""
    found: dict[str, str] = {}
    for job in plan.jobs("recaption", [experiment]):
        answers = candidates.answers_to(plan, plan.packs_of(job), captions.caption(plan.variants[experiment]))
        found |= shortened_clips(plan, job).set_index("clip_id")["key"].map(answers["caption"]).dropna().to_dict()
    return found
