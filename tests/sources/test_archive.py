import json

import pandas as pd
import pytest
import tenacity

from reelsift.errors import ReelsiftError
from tests.support.runs import call, config_file, listed
from tests.support.web_server import Reply

SCRAPE = "/services/search/v1/scrape"
DUCK, SEASON = "DuckandC1951", "captain-n-the-game-master-season-2-mkv"


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr(tenacity.nap, "time", type("Clock", (), {"sleep": staticmethod(lambda _: None)}))


@pytest.fixture
def catalog(web, tmp_path):
    def catalog(source="ia:films", refresh=False, licences=(), **archive):
        return listed([source], tmp_path / "out", refresh, archive=web.archive(**archive), licences=list(licences))

    return catalog


@pytest.fixture
def recorded(web, shared):
    identifiers = []
    for path in sorted(shared.glob("notes/ia-responses/metadata-*.json")):
        record = json.loads(path.read_text())
        identifiers.append(record["metadata"]["identifier"])
        web.serve(f"/metadata/{identifiers[-1]}", record)
    web.serve("/metadata/dark", {"is_dark": True, "created": 1})
    web.serve("/metadata/absent", Reply([]))
    web.search([*identifiers, "dark", "absent"])


def many_items(web, count, page_size=100):
    names = [f"item{number}" for number in range(count)]
    for name in names:
        web.item(name, {"a.mp4": b"x"})
    return web.search(names, page_size)


def test_the_recorded_responses_give_the_right_rows(recorded, catalog, web, tmp_path):
    rows = catalog()
    assert rows["reason"].str.partition(":")[0].tolist() == [
        "no video",
        "",
        "",
        "",
        "",
        "restricted",
        "dark",
        "no such item",
    ]
    season, duck = rows[rows["archive_id"] == SEASON], rows[rows["archive_id"] == DUCK].iloc[0]
    assert season[["season", "episode"]].values.tolist() == [["S02", "E01"], ["S02", "E02"], ["S02", "E07"]]
    assert season.iloc[0][["source", "description", "licence", "licence_status", "language"]].tolist() == [
        f"{web.url}/download/{SEASON}/Captain%20N%20The%20Game%20Master%20-%20S02E01%20-%20Gameboy.mkv",
        "Captain N: The Game Master - Season 2 - MKV", "unknown", "unknown", "eng",
    ]  # fmt: skip
    files = f"{web.url}/download/{DUCK}/{DUCK}"
    assert duck.to_dict().items() >= {
        "source": f"{files}.mpeg", "page_url": f"{web.url}/details/{DUCK}", "title": "Duck and Cover",
        "creator": "Archer Productions, Inc.", "duration_s": 555.28, "size_bytes": 256413203, "width": 368, "fps": 29.97,
        "format": "MPEG2", "subtitle_urls": f"{files}.asr.srt {files}.asr.vtt", "category": "animation",
        "licence_url": "http://creativecommons.org/licenses/publicdomain/", "licence_status": "public domain",
        "checksum": "md5:751b15d49f3f6252ef3898821310ec6a",
    }.items()  # fmt: skip
    assert pd.Timestamp.now("UTC") - pd.Timestamp(duck["collected_at"]) < pd.Timedelta(hours=1)
    assert pd.read_csv(tmp_path / "out/catalog.csv")["source"].tolist() == rows["source"].tolist()
    assert not any(b"example.org" in path.read_bytes() for path in tmp_path.rglob("*.*"))
    assert all(request.headers["User-Agent"].startswith("reelsift/") for request in web.requests)


def test_choices_among_the_recorded_files(recorded, catalog, web):
    def taken(**settings):
        rows = catalog(**settings)
        return [source.rpartition("/")[2][-14:] for source in rows.loc[rows["status"] == "ok", "source"]]

    assert taken(prefer="derivative") == ["%20Gameboy.mp4", "the%20Apes.mp4", "%20Machine.mp4", "ndC1951.ia.mp4"]
    assert taken(formats=["Ogg Video"]) == taken(formats=[".OGV"]) == ["ckandC1951.ogv"]
    assert taken(licences=["Public Domain", "open"]) == ["kandC1951.mpeg"]
    assert taken(trial="formats") == ["the%20Apes.mkv", "kandC1951.mpeg"]
    assert taken(trial=2) == taken(source=f"ia:item/{SEASON}")[:2] == taken(source=f"{web.url}/details/{SEASON}")[:2]


def test_the_recorded_page_is_followed_by_its_cursor(web, shared, catalog):
    page = json.loads((shared / "notes/ia-responses/scrape-page.json").read_text())
    web.serve(SCRAPE, page, {"items": [{"identifier": "last"}], "total": 101})
    for item in [*page["items"], {"identifier": "last"}]:
        web.item(item["identifier"], {"a.mp4": b"x"})
    assert len(catalog()) == 101
    first, second = (request.query for request in web.asked(SCRAPE))
    assert "count" in first and "count" not in second and second["cursor"] == page["cursor"]


@pytest.mark.slow
def test_paging_goes_past_ten_thousand(web, catalog):
    many_items(web, 10_050, page_size=5000)
    assert catalog(requests_per_second=1e6)["archive_id"].nunique() == 10_050


def test_fields_are_phrases_and_need_no_query(web, tmp_path):
    many_items(web, 30)
    archive = web.archive(subject=["动画", 'a" OR x:"'], language="Chinese", limit=3)
    assert len(listed([], tmp_path, archive=archive)) == len(web.asked("/metadata")) == 3
    query = r'subject:("动画" OR "a\" OR x:\"") AND language:("Chinese") AND mediatype:movies'
    assert web.asked(SCRAPE)[0].query["q"] == query


def test_a_catalog_is_frozen_until_it_is_refreshed(web, catalog):
    many_items(web, 2)
    first = catalog()
    many_items(web, 3)
    web.requests.clear()
    assert catalog().equals(first) and not web.requests
    assert len(catalog(refresh=True)) == len(catalog()) == 3
    web.serve(SCRAPE, Reply(status=503))
    with pytest.raises(ReelsiftError, match="cannot search the Archive"):
        catalog(refresh=True)
    assert len(catalog()) == 3


def test_a_collection_resumes_where_it_stopped(web, catalog):
    page = many_items(web, 64, page_size=32)
    web.serve(SCRAPE, page, Reply(status=503))
    with pytest.raises(ReelsiftError, match="goes on from here"):
        catalog()
    web.serve(SCRAPE, page)
    assert len(catalog()) == len(web.asked("/metadata")) == 64


def test_a_false_end_is_asked_for_again(web, catalog):
    page = many_items(web, 4, page_size=2)
    web.serve(SCRAPE, page, {"items": [], "count": 0, "total": None}, Reply(b"<html>busy</html>"), page)
    assert len(catalog()) == 4


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"error": "[UNSUPPORTED_VALUE] no"}, "refused the query .*UNSUPPORTED_VALUE"),
        ({"items": [{"identifier": "item0"}], "total": 9, "cursor": "same"}, "same page again after 1 items"),
        ({"items": [], "total": 0}, "no item for the query"),
    ],
)
def test_a_search_that_goes_wrong_stops_with_the_cause(web, catalog, reply, message):
    many_items(web, 1)
    web.serve(SCRAPE, reply)
    with pytest.raises(ReelsiftError, match=message):
        catalog()


def test_an_item_that_errs_under_200_is_listed_and_asked_for_again(web, catalog):
    many_items(web, 2)
    web.serve("/metadata/item0", {"error": "busy"})
    assert catalog()["reason"].tolist() == ["unreachable: the Archive said: busy", ""]
    many_items(web, 2)
    assert catalog()["status"].tolist() == ["ok", "ok"]


def test_metadata_requests_run_side_by_side_within_the_limit(web, catalog):
    many_items(web, 9)
    for replies in web.pages.values():
        replies[0].pause_s = 0.2
    catalog(concurrency=3)
    assert web.busiest == 3


@pytest.mark.slow
def test_a_query_runs_through_to_selected_clips_and_leaves_no_source(web, demo, tmp_path):
    by = "https://creativecommons.org/licenses/by/4.0/"
    episodes = {"动画/第十二集 #1?.mp4": demo["bikes"].read_bytes(), "S01E13.mp4": demo["bigbuckbunny"].read_bytes()}
    web.item("series", episodes, title="=A series", creator=["Ann", "Bo"], licenseurl=by)
    web.serve("/metadata/dark", {"is_dark": True})
    web.search(["series", "dark"])
    config, out = config_file(tmp_path / "c.yaml", [], "out", archive=web.archive()), tmp_path / "out"
    assert "2 videos" in call("reelsift", "catalog", "ia:cartoons", "--config", config, cwd=tmp_path)
    assert not web.asked("/download")
    call("reelsift", "run", "ia:cartoons", "--config", config, cwd=tmp_path)
    clips = pd.read_csv(out / "selected_clips.csv")
    assert clips["episode_or_part"].tolist() == ["E12-P01", "E12-P02", "E12-P03", "E13-P01"]
    credit = f'"=A series" by Ann; Bo, {web.url}/details/series (CC BY 4.0)'
    assert (
        clips[["licence", "licence_url", "attribution", "title"]].values.tolist()
        == [["CC BY 4.0", by, credit, "'=A series"]] * 4
    )
    assert "dark" in pd.read_csv(out / "failed_videos.csv")["reason"][0] and len(web.asked("/metadata")) == 2
    assert not [path for path in out.rglob("*") if path.is_file() and path.read_bytes()[4:8] == b"ftyp"]
