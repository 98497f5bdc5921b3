from tests.reports.fixtures import original_run, page, run  # noqa: F401
