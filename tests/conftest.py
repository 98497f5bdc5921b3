import os
import shutil
import subprocess

import pytest

from reelsift.cli.bundled import add_own_programs_to_path
from reelsift.sources.demo import demo_videos
from tests.support.chat_server import ChatServer
from tests.support.runs import REPOSITORY, unavailable
from tests.support.small import Project, answer_by_picture
from tests.support.web_server import WebServer

add_own_programs_to_path()


@pytest.fixture(scope="session")
def shared():
    folder = REPOSITORY.parent / "shared"
    if not folder.is_dir():
        unavailable("the reference footage in ../shared is absent")
    return folder.resolve()


@pytest.fixture(scope="session")
def demo():
    return {path.stem: path for path in demo_videos()}


@pytest.fixture
def videos(tmp_path, demo):
    """Three real videos, which give five distinct clips."""
    folder = tmp_path / "videos"
    folder.mkdir()
    for name in ("bikes", "bigbuckbunny", "carphone_pristine"):
        shutil.copy(demo[name], folder)
    return folder.resolve()


@pytest.fixture
def chat_server():
    with ChatServer() as server:
        yield server


@pytest.fixture
def web():
    with WebServer() as server:
        yield server


@pytest.fixture(scope="session")
def ollama_sandbox(tmp_path_factory):
    """The variables that scripts/ollama-sandbox exports for a real server of its own."""
    if not shutil.which("ollama"):
        unavailable("Ollama is not installed")
    script = REPOSITORY / "scripts" / "ollama-sandbox"
    environment = {**os.environ, "OLLAMA_SANDBOX_STATE": str(tmp_path_factory.mktemp("ollama"))}
    try:
        exports = subprocess.run([script, "up"], env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
        yield dict(word.split("=", 1) for word in exports.split()[1:])
    finally:
        subprocess.run([script, "down"], env=environment, check=True)


@pytest.fixture
def project(tmp_path, chat_server):
    """Three tiny videos that have not been run yet."""
    answer_by_picture(chat_server)
    made = Project(tmp_path.resolve() / "project", chat_server)
    made.add(a=1, b=2, c=3)
    return made
