"""What the sources said, as columns: of videos, and of the spans that their clips come from."""

import json
import re
from collections import defaultdict
from collections.abc import Container, Iterable
from typing import Any
from urllib.parse import unquote

import pandas as pd

from reelsift.addresses import scheme_of
from reelsift.errors import ReelsiftError
from reelsift.records import WHOLE
from reelsift.sources.episodes import episode_label, season_label
from reelsift.sources.licences import UNKNOWN, least_free
from reelsift.sources.rows import FACTS
from reelsift.sources.tables.times import AMBIGUOUS

SourceRow = dict[str, Any]

LICENCE_COLUMNS = ["licence", "licence_url", "licence_status"]
VIDEO_FACTS = [*FACTS, *LICENCE_COLUMNS]
SPAN_KEY = ["video_id", "given_span"]
SPAN_FACTS = ["given_caption", "given_layout", "given_rows"]
NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE]-\d+)?")  # Not 007, which is a name.


def video_facts(sources: dict[str, str], rows: Iterable[SourceRow]) -> pd.DataFrame:
    """A row for each of `sources`, which are by video id."""
    said = defaultdict(list)
    for row in rows:
        if "facts" in row or "licence" in row:
            said[row["video_id"]].append(row)
    names = {key: _name_of(source) for key, source in sources.items()}
    stated = {key: _facts(sources[key], names[key], own) for key, own in said.items() if key in sources}
    facts = pd.DataFrame.from_dict(stated, "index", "str", VIDEO_FACTS).reindex(
        pd.Index(list(sources), "str", name="video_id")
    )
    for column, label in ("episode", episode_label), ("season", season_label):
        facts[column] = facts[column].fillna(pd.Series(list(map(label, names.values())), facts.index, "str"))
    return facts.fillna({"licence": UNKNOWN.name, "licence_status": UNKNOWN.status}).reset_index()


def _name_of(source: str) -> str:
    path = source if source[0] == "/" else unquote(source.partition("?")[0])
    return path.rpartition("/")[2].rsplit(".", 1)[0]


def _facts(source: str, name: str, rows: list[SourceRow]) -> tuple[str | None, ...]:
    facts = {fact: value for row in reversed(rows) for fact, value in row.get("facts", {}).items() if value}
    licence = least_free(row["licence"] for row in rows if "licence" in row)
    if "attribution" not in facts and ("creator" in facts or "page_url" in facts):
        facts["attribution"] = _attribution(source, name, facts, licence.name)
    return *map(facts.get, FACTS), *licence


def _attribution(source: str, name: str, facts: dict[str, str], licence: str) -> str:
    """It gets passed on with the clips, so it says where a video is only if that is not a local folder."""
    credit = f'"{facts.get("title") or name}"'
    if creator := facts.get("creator"):
        credit += f" by {creator}"
    if place := facts.get("page_url") or (source if scheme_of(source) else None):
        credit += f", {place}"
    return f"{credit} ({'licence unknown' if licence == UNKNOWN.name else licence})"


def given_captions(rows: Iterable[SourceRow]) -> pd.DataFrame:
    """The first caption of each span. All of a data set's stay in `given_rows`."""
    captions = [(row["video_id"], row.get("span", WHOLE), row["captions"][0]) for row in rows if "captions" in row]
    return pd.DataFrame(captions, columns=[*SPAN_KEY, "given_caption"], dtype="str").drop_duplicates(SPAN_KEY)


def span_facts(rows: Iterable[SourceRow]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each span: its layout and the rows that it came from; and the user's extra columns, as text."""
    spans = defaultdict(list)
    for row in rows:
        spans[row["video_id"], row.get("span", WHOLE)].append(row)
    own = [(*key, said[0].get("layout"), _originals(said)) for key, said in spans.items()]
    extras = [
        {name: _as_text(value) for row in said for name, value in row.get("extras", {}).items()}
        | {name: _as_text(value) for name, value in said[0].get("extras", {}).items()}
        for said in spans.values()
    ]
    return pd.DataFrame(own, columns=[*SPAN_KEY, "given_layout", "given_rows"], dtype="str"), pd.DataFrame(
        extras, dtype="str"
    )


def _originals(rows: list[SourceRow]) -> str | None:
    if "original" not in rows[0] and len(rows) == 1 and len(rows[0].get("captions", ())) <= 1:
        return None
    plain = ({"captions": row.get("captions", []), **row.get("extras", {})} for row in rows)
    return json.dumps([row.get("original", own) for row, own in zip(rows, plain, strict=True)], ensure_ascii=False)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def typed_extras(extras: pd.DataFrame, taken: Iterable[str], bounded: Container[str]) -> pd.DataFrame:
    """A column of nothing but numbers becomes numeric, and one with a name of ours gets `given_` before it."""
    columns: dict[str, pd.Series] = {}
    ours = {name.lower() for name in taken}
    for name, values in extras.astype("str").items():
        while re.sub(r"[\s_-]+", "_", name.lower()) in ours or name in columns:
            name = f"given_{name}"
        is_numeric = values.notna().any() and values.dropna().str.fullmatch(NUMBER.pattern).all()
        is_whole = is_numeric and not values.str.contains("[.eE]").any()
        if is_numeric:
            values = values.astype("Int64" if is_whole else "float64")
        elif name in bounded:
            values = _numbers(values.mask(values == ""))
        columns[name] = values
    return pd.DataFrame(columns, index=extras.index)


def given_values(rows: Iterable[SourceRow], columns: dict[str, bool]) -> pd.DataFrame:
    """For each span, the first value in each of these extra columns, of which those marked True are numeric."""
    said = [(row["video_id"], row.get("span", WHOLE), *(_extra(row, name) for name in columns)) for row in rows]
    table = pd.DataFrame(said, columns=[*SPAN_KEY, *columns], dtype="str").groupby(SPAN_KEY, as_index=False).first()
    return table.assign(**{name: _numbers(table[name]) for name, is_numeric in columns.items() if is_numeric})


def _extra(row: SourceRow, name: str) -> str | None:
    extras = row.get("extras", {})
    value = extras.get(name, extras.get(name.removeprefix("given_")))
    return None if value in (None, "") else _as_text(value)


def _numbers(texts: pd.Series) -> pd.Series:
    """A decimal comma will do, unless it may stand for thousands."""
    is_ambiguous = texts.str.fullmatch(AMBIGUOUS.pattern)
    numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").astype("float64").mask(is_ambiguous)
    if len(faults := texts[texts.notna() & numbers.isna()]):
        raise ReelsiftError(
            f"the settings take the column '{texts.name}' for numbers, but it holds '{faults.iloc[0][:40]}'"
        )
    return numbers
