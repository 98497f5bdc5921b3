"""The `reelsift` command. Each subcommand imports what it needs, so that the others start fast."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reelsift.cli.bundled import add_own_programs_to_path
from reelsift.errors import ERROR_PREFIX, ReelsiftError

if TYPE_CHECKING:
    from reelsift.config.settings import Settings

PROJECT_CONFIG = Path("config/config.yaml")

app = typer.Typer(
    help="Turns raw video into clean, de-duplicated training clips.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
ConfigFile = Annotated[Path | None, typer.Option("--config", help=f"Default: {PROJECT_CONFIG}, if it is there.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A dotted key, a YAML value.")
]
Sources = Annotated[
    list[str] | None, typer.Argument(metavar="[SOURCE]...", help="File, folder, glob, URL, table or ia:QUERY.")
]
Out = Annotated[str | None, typer.Option(metavar="DIR", help="The results folder.")]
Results = Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")]


def _settings(config: Path | None, assignments: list[str] | None, **given: Any) -> "Settings":
    from reelsift.config.experiments import merged
    from reelsift.config.files import parse_assignment, read_yaml
    from reelsift.config.load import validate, with_absolute_paths
    from reelsift.config.sources import ARCHIVE_FIELDS

    content = read_yaml(config or PROJECT_CONFIG) if config or PROJECT_CONFIG.exists() else {}
    if given.get("sources") and not any(source.startswith("ia:") for source in given["sources"]):
        content = merged(content, {"archive": dict.fromkeys(ARCHIVE_FIELDS)})  # They are sources, and so are replaced.
    for overrides in [
        *map(parse_assignment, assignments or []),
        {k: v for k, v in given.items() if v not in (None, [])},
    ]:
        content = merged(content, overrides)
    return with_absolute_paths(validate(content))


@app.command()
def run(
    context: typer.Context,
    sources: Sources = None,
    out: Out = None,
    config: ConfigFile = None,
    assignments: Assignments = None,
    cores: Annotated[int | None, typer.Option(min=1, help="Default: all.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="A pilot on N random videos.")] = None,
) -> None:
    """Curate videos. What follows `--` goes to Snakemake."""
    from reelsift.cli.run import run_workflow
    from reelsift.sources.expand import all_sources

    settings = _settings(config, assignments, sources=sources, out=out, sample=sample)
    all_sources(settings)
    raise typer.Exit(1 if run_workflow(settings, cores, context.obj) else 0)


@app.command()
def catalog(
    sources: Sources = None,
    out: Out = None,
    config: ConfigFile = None,
    assignments: Assignments = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Ask the Archive anew.")] = False,
) -> None:
    """List the videos in DIR/catalog.csv and catalog.json, and download nothing."""
    from reelsift.sources.catalog_files import write_catalog
    from reelsift.storage.layout import Layout
    from reelsift.workflow.migrations import known_videos

    settings = _settings(config, assignments, sources=sources, out=out)
    print(write_catalog(settings, known_videos(Layout(Path(settings.out))), refresh))


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a project folder in which plain snakemake works."""
    from reelsift.cli.project import create_project

    create_project(folder)
    print(f"Edit {folder / PROJECT_CONFIG}. Then, there: reelsift doctor, and snakemake --profile slurm or --cores N")


@app.command()
def doctor(config: ConfigFile = None, assignments: Assignments = None) -> None:
    """Check the configuration, programs, codecs, models, GPU and partitions."""
    from reelsift.cli.doctor import examine

    is_well = True
    for finding in examine(_settings(config, assignments)):
        print(f"{finding.level:6}{finding.subject}: {finding.text}", flush=True)
        is_well &= finding.level != "fault"
    raise typer.Exit(0 if is_well else 1)


@app.command()
def import_recipe(file: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Print a Data-Juicer recipe as a configuration, and name what cannot be carried over."""
    from reelsift.config import data_juicer

    text, notes = data_juicer.import_recipe(file)
    print(text, end="")
    if not sys.stdout.isatty():
        print(*notes, sep="\n", file=sys.stderr)


@app.command()
def status(out: Results) -> None:
    """Show a run's progress per stage, its failures and the time left."""
    from reelsift.cli import status

    print(status.status(out))


@app.command()
def review(
    out: Results,
    sample: Annotated[
        bool, typer.Option("--sample", help="Start on the test set: random clips, judged blind.")
    ] = False,
    redraw: Annotated[bool, typer.Option("--redraw", help="Draw a new test set.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Default: a free one.")] = 0,
) -> None:
    """Accept, reject and caption clips in a browser."""
    from reelsift.review_ui.server import serve
    from reelsift.workflow.latest import latest_results

    serve(latest_results(out), port, sample, redraw)


@app.command()
def snapshot(out: Results, cores: Annotated[int, typer.Option(min=1)] = 1) -> None:
    """Write the results so far to DIR/partial, without disturbing the run."""
    from reelsift.workflow.closing import funnel
    from reelsift.workflow.latest import latest_run
    from reelsift.workflow.snapshot import write_snapshot

    print(funnel(write_snapshot(latest_run(out)[0], cores)))


@app.command()
def clean(out: Results, dry_run: Annotated[bool, typer.Option("--dry-run", help="Only measure.")] = False) -> None:
    """Delete the intermediates that the latest run's settings do not use. Model answers stay."""
    from reelsift.workflow.cleaning import free_unused
    from reelsift.workflow.latest import latest_run

    print(f"{'Would free' if dry_run else 'Freed'} {free_unused(latest_run(out)[0], dry_run) / 1e6:,.1f} MB")


@app.command()
def ask_again(out: Results) -> None:
    """Forget the unreadable answers and the refusals, so that the next run asks for them again."""
    from reelsift.models.forgetting import forget_unreadable
    from reelsift.storage.lock import lock_results
    from reelsift.workflow.latest import latest_run
    from reelsift.workflow.leftovers import wait_for_leftovers

    layout = latest_run(out)[0].layout
    with lock_results(layout):
        wait_for_leftovers(layout)
        print(f"Unreadable answers and refusals that the next run asks for again: {forget_unreadable(layout):,}")


def main() -> None:
    words = sys.argv[1:]
    own = words.index("--") if "--" in words else len(words)
    add_own_programs_to_path()
    try:
        app(words[:own], obj=words[own + 1 :], prog_name="reelsift")
    except (ReelsiftError, OSError) as error:
        sys.exit(f"{ERROR_PREFIX}{error}")
