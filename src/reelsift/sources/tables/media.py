"""From what a table's cell says to where the video is."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

from reelsift.addresses import STORES, VIDEO_ENDINGS, scheme_of, shown
from reelsift.sources.local import walk
from reelsift.sources.rows import Row, unusable

MISSING = "missing media"
BRACKETED_ID = re.compile(r"\[([\w-]+)\]$")  # As yt-dlp names its files.


class Media:
    def __init__(self, table: Path, folder: str | None, ignore: set[str]) -> None:
        self.is_given = folder is not None
        self._table_folder, self._ignore = str(table.parent.resolve()), ignore
        self._folder = str(Path(folder).resolve()) if folder else self._table_folder
        self._real_folder = lru_cache(4096)(os.path.realpath)

    def at(self, cell: str) -> Row:
        """A URL or a path. One that is not where it says is looked for by name in `tables.media`."""
        cell = f"https://{cell}" if cell.startswith("www.") and "/" in cell else cell
        scheme = scheme_of(cell)
        if scheme in ("http", "https", *STORES) or cell.startswith("ia:item/"):
            return {"address": cell}
        if scheme not in ("", "file"):
            return unusable(shown(cell), f"unsupported: reelsift cannot fetch {scheme}:// addresses")
        name = unquote(urlsplit(cell).path) if scheme else cell
        if found := next((path for path in self._places(name) if os.path.lexists(path)), None):
            return {"address": found}
        path = self._join(self._folder, name.replace("\\", "/"))
        stem = path.rpartition("/")[2].rsplit(".", 1)[0]
        return (
            self.named(stem) if self.is_given and stem in self._by_name else unusable(path, f"{MISSING}: no such file")
        )

    def named(self, *names: str, url: str | None = None) -> Row:
        """A data set's video by its ids: in `tables.media` if that is set, else at its URL, else beside the table."""
        if url and not self.is_given:
            return self.at(url)
        paths = next((self._by_name[name] for name in names if name in self._by_name), [])
        if len({path.rpartition("/")[0] for path in paths}) > 1:
            return unusable(f"{self._folder}/{names[0]}", f"ambiguous: both {paths[0]} and {paths[-1]} have this name")
        if not paths:
            return unusable(f"{self._folder}/{names[0]}", f"{MISSING}: the folder has no video of this name")
        return {"address": paths[0]}

    def _places(self, name: str) -> Iterator[str]:
        """As typed, with Windows' separator, and with accents stored either way, as macOS may."""
        for folder in (self._folder, self._table_folder) if self.is_given else (self._folder,):
            yield self._join(folder, name)
            yield from (self._join(folder, normalize(form, name.replace("\\", "/"))) for form in ("NFC", "NFD"))

    def _join(self, folder: str, name: str) -> str:
        # Strings, because a Path for each of a million rows takes longer than all the rest.
        parent, _, base = os.path.join(folder, os.path.expanduser(name)).rpartition("/")  # noqa: PTH111, PTH118
        return f"{self._real_folder(parent)}/{base}" if parent and "\0" not in parent else f"/{base}"

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in walk(self._folder, set(self._ignore)):
            if path.lower().endswith(VIDEO_ENDINGS):
                stem = path.rpartition("/")[2].rpartition(".")[0]
                for name in [stem, *BRACKETED_ID.findall(stem)]:
                    paths[name].append(path)
        return dict(paths)
