import pytest

from reelsift.addresses import identity, shown, well_formed, without_local_folders, without_secrets
from reelsift.sources.episodes import episode_label, season_label
from reelsift.sources.licences import read_licence


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://ann:p@ss@host/a.mp4#t=1", "https://host/a.mp4"),
        ("https://host/a.mp4?Expires=1&Signature=x&Key-Pair-Id=y&part=2", "https://host/a.mp4?part=2"),
        ("https://host/a.mp4?sv=1&se=2&sp=r&sig=x", "https://host/a.mp4"),
        ("https://host/get?id=7&api_key=x&s=" + "f" * 40, "https://host/get?id=7&api_key=***&s=***"),
        ("https://www.youtube.com/watch?v=---4IxR2xOg", "https://www.youtube.com/watch?v=---4IxR2xOg"),
        ("hf://datasets/a/b@main/c #1.mp4", "hf://datasets/a/b@main/c #1.mp4"),
        ("https://ann:pa/ss@host/a.mp4", "https://host/a.mp4"),
        ("https://ann:pa#ss@host/a.mp4", "https://host/a.mp4"),
        ("https://ann:12#ss@host/a.mp4", "https://host/a.mp4"),
        ("https://ann:pa?ss@host/a.mp4?part=2", "https://host/a.mp4?part=2"),
        ("https://ann@a.org:/p@s/s@b.org:81/a@2x.mp4", "https://b.org:81/a@2x.mp4"),
        ("https://ann.lee:12/ss@b.org/a.mp4", "https://***@b.org/a.mp4"),
        ("https://ann:p@s/s@b.org/a.mp4", "https://***@b.org/a.mp4"),
        ("s3://key:se/cret@bucket/a.mp4", "s3://***@bucket/a.mp4"),
        ("https://host/a.mp4?st=Zm9v-_x&e=1700000000&part=2", "https://host/a.mp4?part=2"),
        ("https://host/a.mp4?st=Zm9v&e=1", "https://host/a.mp4?st=***&e=1"),
        ("https://host/a.mp4?h=0123456789abcdef&t=1700000000", "https://host/a.mp4?h=***&t=1700000000"),
        ("https://host/exp=1~hmac=abc/a.mp4", "https://host/a.mp4"),
        ("https://host/v/hdntl=exp=1~acl=/v/*~data=x~hmac=abc/a.mp4", "https://host/v/a.mp4"),
        ("https://host/exp%3D1~hmac%3Dabc/a.mp4", "https://host/exp%3D1~hmac%3D***/a.mp4"),
        ("https://host/token=abc/a.mp4;jsessionid=def", "https://host/token=***/a.mp4;jsessionid=***"),
        ("https://host/eyJhbGc.eyJzdWI.c2ln/a.mp4", "https://host/***/a.mp4"),
    ],
)
def test_an_address_is_shown_without_its_secrets(address, expected):
    assert shown(address) == expected


@pytest.mark.parametrize(
    "address",
    [
        "https://host/@ann/a@2x.mp4",
        "http://nas:8080/a@2x.mp4",
        "http://127.0.0.1:8080/ann@example.org/a.mp4",
        "http://[::1]:8080/ann@example.org/a.mp4",
        "http://nas:8080/get?to=ann@example.org/a",
        "https://host/get?st=1&e=3",
        "https://host/get?st=1700000000&e=1700000060",
        "https://host/year=2020/author=ann/monkey=1/a.mp4",
    ],
)
def test_an_ordinary_address_stays_as_it_is(address):
    assert shown(address) == identity(address) == well_formed(address) == address


def test_secrets_are_found_within_a_text():
    text = "no https://ann:p/w@host/a.mp4 or https://host/exp=1~hmac=abc/b.mp4"
    assert without_secrets(text) == "no https://host/a.mp4 or https://host/b.mp4"
    assert without_secrets("no https://host/token=abc/b.mp4") == "no https://host/token=***/b.mp4"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/ann/my videos/a b.mp4", "a b.mp4"),
        ("C:\\Users\\ann\\a.mp4", "a.mp4"),
        ("/home/ann/model/", "model"),
        ("/home/ann/my models/clip@0a1b", "clip@0a1b"),
        ("lut3d=file=/home/ann/my luts/a.cube,scale=iw/2:(ih+1)/2", "lut3d=file=a.cube,scale=iw/2:(ih+1)/2"),
        ("unreadable: no such file: '/home/ann/a.mp4'", "unreadable: no such file: 'a.mp4'"),
        ("timm/ViT-B-16 at https://host/a/b", "timm/ViT-B-16 at https://host/a/b"),
    ],
)
def test_local_folders_are_cut_out(text, expected):
    assert without_local_folders(text) == expected


def test_what_may_be_secret_still_tells_files_apart():
    assert identity("https://host/get?key=a") != identity("https://host/get?key=b")
    assert identity("https://host/key=a/v.mp4") != identity("https://host/key=b/v.mp4")
    assert identity("http://nas:80/ann@a.org/v.mp4") != identity("http://nas:80/bob@a.org/v.mp4")


@pytest.mark.parametrize(
    ("stated", "name", "status"),
    [
        ("https://creativecommons.org/publicdomain/zero/1.0/", "CC0 1.0", "public domain"),
        ("http://creativecommons.org/publicdomain/mark/1.0/", "public domain", "public domain"),
        ("http://creativecommons.org/licenses/by-nc-sa/3.0/us/", "CC BY-NC-SA 3.0", "restricted"),
        ("cc-by-sa-4.0", "CC BY-SA 4.0", "open"),
        ("All rights reserved", "All rights reserved", "restricted"),
        ("not public domain", "not public domain", "unknown"),
        (
            "https://host/creativecommons.org/licenses/by/4.0/",
            "https://host/creativecommons.org/licenses/by/4.0/",
            "unknown",
        ),
    ],
)
def test_licences(stated, name, status):
    assert read_licence(stated)[::2] == (name, status)


@pytest.mark.parametrize(
    ("name", "season", "episode"),
    [
        ("第二季 第十二集", "S02", "E12"), ("Show.S01E12.1080p", "S01", "E12"), ("Episode 7", None, "E07"),
        ("show_ep103", None, "E103"), ("第一百零五话", None, "E105"), ("第 3 集", None, "E03"), ("take12", None, None),
        ("e3b0c442", None, None),
    ],
)  # fmt: skip
def test_episodes(name, season, episode):
    assert (season_label(name), episode_label(name)) == (season, episode)
