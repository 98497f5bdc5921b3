import pytest

from tests.reports.browser import chromium_page
from tests.reports.made import finished_run


@pytest.fixture(scope="session")
def original_run(tmp_path_factory, demo):
    with finished_run(tmp_path_factory.mktemp("finished"), demo) as run:
        yield run


@pytest.fixture
def run(original_run, tmp_path):
    return original_run.copied_to(tmp_path / "out")


@pytest.fixture
def page():
    with chromium_page() as opened:
        yield opened
