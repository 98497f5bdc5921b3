"""The settings that say where videos come from."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt, field_validator

from reelsift.config.section import AnyCase, Names, OneOrMany, Section

LicenceStatus = Literal["public domain", "open", "restricted", "unknown"]
LicenceStatuses = Annotated[list[Annotated[LicenceStatus, AnyCase]], OneOrMany]

ARCHIVE_FIELDS = ("subject", "title", "language", "collection")
CATEGORIES = {
    "animation": ["animation", "animated", "cartoon", "cartoons", "anime", "动画", "卡通"],
    "documentary": ["documentary", "educational", "纪录片"],
    "news": ["news", "newsreel", "新闻"],
    "film": ["feature film", "movie", "silent film", "电影"],
    "television": ["television", "tv", "电视剧"],
}


class Archive(Section):
    url: str = Field(
        "https://archive.org",
        pattern=r"^https?://[^/@?#\s]+(/[^?#\s]*)?$",
        description="The Internet Archive's address.",
    )
    subject: Names = Field([], description="Items with any of these subjects. It narrows each `ia:QUERY`, or is one.")
    title: Names = Field([], description="Likewise, items with any of these phrases in their title.")
    language: Names = Field([], description="Likewise, items in any of these languages, as the uploader spelt them.")
    collection: Names = Field([], description="Likewise, items in any of these collections.")
    limit: int | None = Field(None, ge=1, description="Most items of each query.")
    trial: PositiveInt | Literal["formats"] | None = Field(
        None, description="Stop after this many videos, or take the smallest of each format among the first items."
    )
    formats: Names = Field([], description="Only files of these formats or endings, such as `[h.264, mkv]`.")
    prefer: Annotated[Literal["original", "derivative"], AnyCase] = Field(
        "original", description="`derivative` takes the smallest of the Archive's tallest smaller copies."
    )
    categories: dict[str, Names] = Field(
        CATEGORIES, description="Name → keywords. The first with a keyword in the subject or title is the `category`."
    )
    requests_per_second: float = Field(2, gt=0, description="The pace of search and metadata requests.")
    concurrency: int = Field(4, ge=1, le=32, description="Metadata requests in flight.")

    @property
    def fields(self) -> dict[str, list[str]]:
        return {name: value for name in ARCHIVE_FIELDS if (value := getattr(self, name))}


class Tables(Section):
    media: str | None = Field(
        None, description="The folder that holds a table's videos. Unset: beside the table, or at their URLs."
    )
    limit: int | None = Field(None, ge=1, description="Read only this many rows of each table.")
    encoding: str | None = Field(
        None,
        description="Of tables, sheets and subtitles without a byte order mark, such as `cp1252`. Unset: UTF-8.",
    )

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError("should be the name of a text encoding") from None
        return name


class Download(Section):
    keep: bool = Field(False, description="Keep every downloaded source in `sources/`, outside the budget.")
    budget_gb: float = Field(200, gt=0, description="The most disk that downloaded sources take at one time.")
    max_file_gb: float = Field(50, gt=0, description="A larger file is refused.")
    connections: int = Field(16, ge=1, le=256, description="Downloads at one time, across the run.")
    per_host: int = Field(4, ge=1, description="Downloads from one host at one time, across the run.")
    attempts: int = Field(5, ge=1, description="Tries of a request that meets a passing fault, with back-off.")
    stall_seconds: float = Field(60, gt=0, description="A transfer under 1 kB/s for this long is started again.")
    pages: Annotated[Literal["known", "any"], AnyCase] = Field(
        "known", description="The video pages that go to yt-dlp: those of the sites that it knows, or any."
    )
    page_format: str = Field(
        "bv*[height<=1080]+ba/b[height<=1080]/bv*+ba/b", description="yt-dlp's format selector for video pages."
    )

    @property
    def largest_bytes(self) -> int:
        return int(1e9 * (self.max_file_gb if self.keep else min(self.max_file_gb, self.budget_gb)))
