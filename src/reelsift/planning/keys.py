"""Names each stage's jobs, for each experiment that has the stage, by all that their results depend on."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict

from reelsift.config.load import variants
from reelsift.config.settings import Settings
from reelsift.export.store import cutting_key
from reelsift.measures.registry import journals_of, measures_of
from reelsift.planning import fingerprints
from reelsift.planning.plan import LATE_STAGES, Pack, Totals, roles_of
from reelsift.selection.decisions.decision import Decision
from reelsift.storage.files import fingerprint

Keys = dict[str, str]  # By experiment.
Key = Callable[[str, Settings], object]


def job_keys(
    settings: Settings, packs: list[Pack], totals: Totals, decisions: dict[str, list[Decision]]
) -> dict[str, Keys]:
    experiments = variants(settings)
    decided = [decision for _, own in sorted(decisions.items()) for decision in own]
    judged = fingerprint(
        [(d.clip_id, d.accepted, d.video_frames, d.test_set) for d in decided if d.accepted is not None]
    )
    roles, published = roles_of(packs), fingerprint(asdict(totals), [vars(decision) for decision in decided])

    def each(key: Key, has_stage: Callable[[Settings], object] = lambda _: True) -> Keys:
        return {name: fingerprint(key(name, s)) for name, s in experiments.items() if has_stage(s)}

    def shared(work: Callable[[Settings], str], gates: Keys) -> Keys:
        """One job serves all the experiments that want the same work done, whichever clips each lets through."""
        groups = defaultdict(set)
        for name, gate in gates.items():
            groups[work(experiments[name])].add(gate)
        return {name: fingerprint(key := work(experiments[name]), sorted(groups[key])) for name in gates}

    def late(*stages: str) -> Keys:
        gates = each(lambda n, s: (stages, dedup[n], journals_of(s, *stages)), lambda s: measures_of(s, stages[-1]))
        return shared(fingerprints.score, gates)

    dedup = each(lambda _, s: (fingerprints.dedup(s), roles, judged))
    select = each(
        lambda name, s: (
            fingerprints.VERSIONS["select"], name, dedup[name], journals_of(s, *LATE_STAGES), s.balance.model_dump(),
            published,
        )
    )  # fmt: skip
    cut = shared(
        lambda s: cutting_key(s.export),
        each(lambda n, s: (select[n], s.export.needs_stills), lambda s: s.export.formats),
    )
    export = each(
        lambda n, s: (fingerprints.VERSIONS["export"], n, cut[n], s.export.model_dump()), lambda s: s.export.formats
    )
    return {
        "download": dict.fromkeys(experiments, fingerprints.LISTED),
        "ffprobe": dict.fromkeys(experiments, fingerprints.PROBE),
        "split": {name: fingerprints.split(s) for name, s in experiments.items()},
        "score": {name: fingerprints.score(s) for name, s in experiments.items()},
        "measure": shared(
            fingerprints.score, each(lambda _, s: fingerprints.rule_gate(s), lambda s: measures_of(s, "measure"))
        ),
        "review": shared(
            lambda s: fingerprints.score(s) + fingerprints.reviewer(s),
            each(lambda _, s: fingerprints.rule_gate(s), lambda s: s.review.backend != "none"),
        ),
        "embed": shared(
            lambda s: fingerprints.score(s) + fingerprints.embedder(s),
            each(lambda _, s: (fingerprints.review_gate(s), judged), lambda s: s.embed.enabled),
        ),
        "dedup": dedup,
        "sound": late("sound"),
        "caption": late("sound", "caption"),
        "select": select,
        "cut": cut,
        "recaption": each(lambda name, _: (name, cut[name]), _captions_again),
        "export": export,
        "report": dict.fromkeys(experiments, "pages"),
        "compare": dict.fromkeys(experiments, "pages"),
        "evaluate": each(
            lambda n, s: (select[n], export.get(n), s.evaluation.model_dump(include={"command", "folder", "version"})),
            lambda s: s.evaluation.command,
        ),
    }


def _captions_again(settings: Settings) -> bool:
    """Whether a captioned clip's file may show much less than the clip."""
    cutting, clips = settings.export.cutting, settings.clips
    is_fitted = (0, clips.frames) == cutting.frame_form and clips.fps == cutting.fps and not clips.whole
    may_shorten = cutting.codec == "copy" or (cutting.frames is not None and not is_fitted)
    return bool(settings.export.formats) and may_shorten and any(m.name == "caption" for m in measures_of(settings))
