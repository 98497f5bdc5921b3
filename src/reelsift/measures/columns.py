"""Texts and journal keys from the columns of a table of clips."""

import hashlib

import pandas as pd


def digest_of(*columns: pd.Series) -> pd.Series:
    """A key for each row, which is null where the first column is."""
    rows = zip(*(column.astype("str").fillna("").tolist() for column in columns), strict=True)
    keys = [hashlib.blake2b("\0".join(row).encode(errors="replace"), digest_size=12).hexdigest() for row in rows]
    return pd.Series(keys, index=columns[0].index, dtype="str").where(columns[0].notna())


def text_column(clips: pd.DataFrame, name: str) -> pd.Series:
    """Null where the table has no text, or no such column."""
    column = clips.reindex(columns=[name])[name].astype("str")
    return column.where(column != "")


def compared_caption(clips: pd.DataFrame, name: str) -> pd.Series:
    """The column `name`. Where no model has written a `caption`, the source's own stands in."""
    own = text_column(clips, name)
    return own.fillna(text_column(clips, "given_caption")) if name == "caption" else own
