"""Names for the results of cut and export."""

from collections import defaultdict
from collections.abc import Mapping

from reelsift.config.export import Cutting
from reelsift.config.settings import Settings
from reelsift.storage.files import fingerprint

# Raise a number whenever a change in the code changes the clips' files, or the formats.
CUT_VERSION = 1
EXPORT_VERSION = 1


def cutting_key(cutting: Cutting) -> str:
    return fingerprint(CUT_VERSION, cutting.cutting.model_dump())


def job_keys(variants: Mapping[str, Settings], select_keys: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Stage → experiment → fingerprint. One cut job serves all the experiments that cut alike."""
    exports = {name: settings.export for name, settings in variants.items() if settings.export.formats}
    users = defaultdict(list)
    for name, export in exports.items():
        users[cutting_key(export)].append((select_keys[name], export.needs_stills))
    cut = {name: fingerprint(cutting_key(e), sorted(users[cutting_key(e)])) for name, e in exports.items()}
    return {
        "cut": cut,
        "export": {n: fingerprint(EXPORT_VERSION, cut[n], n, e.model_dump()) for n, e in exports.items()},
    }
