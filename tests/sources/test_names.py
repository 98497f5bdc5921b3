import pytest

from reelsift.addresses import identity, shown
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
    ],
)
def test_an_address_is_shown_without_its_secrets(address, expected):
    assert shown(address) == expected


def test_what_may_be_secret_still_tells_files_apart():
    assert identity("https://host/get?key=a") != identity("https://host/get?key=b")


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
