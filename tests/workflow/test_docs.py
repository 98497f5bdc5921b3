"""The commands and settings in the docs, with loopback servers in place of the Archive and the model."""

import re
import shlex
import shutil

import pytest
import yaml

from reelsift.config.load import validate, variants
from reelsift.measures import registry
from tests.support.runs import REPOSITORY, call, config_file, curate, read, start

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("/scratch/$USER/", "").replace("~/", "").splitlines()
    steps = (shlex.split(step, comments=True) for line in lines for step in line.split(" && "))
    return [words for words in steps if words and words[0] in ("reelsift", "snakemake")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_settings_are_valid_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_prompt.txt").write_text("Describe it.")
    for block in blocks(page, "yaml"):
        assert variants(validate(yaml.safe_load(block)))
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_run(page, tmp_path, demo, web, chat_server):
    (tmp_path / "videos").mkdir()
    shutil.copy(demo["bigbuckbunny"], film := tmp_path / "videos/film.mp4")
    web.search(["film"])
    web.item("film", {"film.mp4": film.read_bytes()})
    (tmp_path / "panda70m_training_2m.csv").write_text(
        f"videoID,url,timestamp,caption\nfilm,{web.url}/download/film/film.mp4,\"[['0:00:00.5', '0:00:04']]\",['A rabbit.']\n"
    )
    shutil.copytree(tmp_path / "videos", tmp_path / "vidgen")
    (tmp_path / "VidGen_1M_video_caption.json").write_text('[{"vid": "film", "caption": "A rabbit."}]')
    chat_server.script = chat_server.fill_in
    call("reelsift", "init", ".", cwd=tmp_path)
    servers = {"review": chat_server.settings(), "archive": web.archive(), "export": {"speed": "ultrafast"}}
    config_file(tmp_path / "config/config.yaml", ["videos"], "results", **servers)

    for words in commands(page):
        if words[1] == "review":
            curate([film], tmp_path / "results")
            with start(*words, cwd=tmp_path) as server:
                first_line = server.stdout.readline()
                server.kill()
            assert first_line.startswith("Open http://127.0.0.1")
        else:  # The Slurm tests submit jobs.
            said = call(*words, *["--dry-run"] * ("slurm" in words), cwd=tmp_path)
            assert "→ 0 selected" not in said


def register_the_documented_measure():
    from reelsift.measures import faces

    names = dict(vars(faces))
    exec(blocks(REPOSITORY / "docs/architecture.md", "python")[-1], names)
    registry.MEASURES["redness"] = names["redness"]


def test_the_example_of_a_measure_works(tmp_path, demo):
    settings = {"measures": ["redness"], "score": {"bounds": {"redness": {"max": 10}}}}
    curate([demo["bigbuckbunny"]], tmp_path, patch=register_the_documented_measure, **settings)
    assert read(tmp_path)["reason"][0].startswith("out of bounds: redness")
