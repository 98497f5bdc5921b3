"""export: lays an experiment's clips out in the formats that were asked for."""

import pandas as pd
import pyarrow.compute as pc

from reelsift.errors import ReelsiftError
from reelsift.export import publish
from reelsift.export.ledger import is_whole, updating
from reelsift.export.samples import samples_of, shareable
from reelsift.export.store import Store
from reelsift.jobs import candidates
from reelsift.jobs.cuts import cuts_of, new_captions
from reelsift.jobs.vectors import vectors_of
from reelsift.planning.plan import Plan
from reelsift.records import Floats
from reelsift.storage.files import read_json, write_json
from reelsift.storage.layout import Job
from reelsift.storage.tables import read_table


def export(plan: Plan, job: Job, threads: int) -> None:
    experiment = plan.experiments_of(job)[0]
    settings, results = plan.variants[experiment], plan.layout.results(experiment)
    clips = read_table(results / "clips.parquet").to_pandas()
    cuts = cuts_of(plan, experiment, plan.jobs("cut", [experiment]))
    left_out = cuts[cuts["left_out"] != ""].rename(columns={"left_out": "reason"})
    left_out = clips[["clip_id", "source"]].merge(left_out[["clip_id", "reason", "retry"]])
    if len(cuts) and cuts["retry"].all():
        raise ReelsiftError(f"no clip could be cut; {left_out['source'].iloc[0]} is {left_out['reason'].iloc[0]}")
    samples = samples_of(clips, cuts[cuts["left_out"] == ""], settings.export.splits, new_captions(plan, experiment))
    store = Store.of(plan.layout, settings.export)
    _check_store(plan, experiment, samples, store)

    with updating(plan.layout.export(experiment), job.settings) as ledger:
        publish.write_formats(ledger, samples, settings, store)
        if settings.export.embeddings and len(samples):
            publish.write_embeddings(ledger, _vectors(plan, experiment, samples["clip_id"]))
        left_out["source"] = left_out["source"].map(shareable).astype("str")
        provenance = read_json(results / "summary.json")["provenance"]
        publish.write_descriptions(ledger, samples, left_out, settings, provenance)
    counts = {"exported": len(samples), "left_out": len(left_out), "to_retry": int(left_out["retry"].sum())}
    notes = {"edited_files": len(ledger.edited), "without_caption": int((samples["caption"] == "").sum())}
    write_json(plan.layout.output(job), counts | notes)


def reopen_exports(plan: Plan) -> None:
    """At the start of a run: drops the outputs of the jobs that met a passing fault, or whose files are gone."""
    for job in plan.jobs("export"):
        experiment, output = plan.experiments_of(job)[0], plan.layout.output(job)
        if (
            output.exists()
            and is_whole(plan.layout.export(experiment), job.settings)
            and not read_json(output)["to_retry"]
        ):
            continue
        output.unlink(missing_ok=True)
        has_store = Store.of(plan.layout, plan.variants[experiment].export).folder.exists()
        for path in (plan.layout.output(cut) for cut in plan.jobs("cut", [experiment])):
            if path.exists() and not (has_store and not pc.any(read_table(path, ["retry"])["retry"]).as_py()):
                path.unlink()


def _check_store(plan: Plan, experiment: str, samples: pd.DataFrame, store: Store) -> None:
    for clip_id, file, size_bytes in samples[["clip_id", "file", "size_bytes"]].itertuples(index=False):
        if not store.is_intact(file, size_bytes):
            for job in plan.jobs("cut", [experiment]):
                plan.layout.output(job).unlink()
            raise ReelsiftError(f"the file of {clip_id} was lost or edited since it was cut; run again to cut it anew")


def _vectors(plan: Plan, experiment: str, clip_ids: pd.Series) -> Floats:
    keys = candidates.measured_clips(plan, experiment, plan.packs).set_index("clip_id")["frames_key"]
    return vectors_of(plan, experiment, clip_ids.map(keys))
