"""The `gdstudio` command. It loads Qt only to open the window."""

import argparse
import io
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from gdstudio import __version__
from gdstudio.core.kinds import Choice
from gdstudio.core.planning import make_plan
from gdstudio.core.run import unfold
from gdstudio.core.settings import SPECS, read_setting, refuse_generator_options
from gdstudio.document.edits import change_settings
from gdstudio.files.project import SUFFIX, Project, View
from gdstudio.files.summary_text import summary_text


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an old console cannot spell every column name
    try:
        if arguments and arguments[0] == "run":
            return _run(_run_parser().parse_args(arguments[1:]))
        return _open_window(_window_parser().parse_args(arguments))
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would complain again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError) as error:
        print("gdstudio:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("gdstudio: cancelled", file=sys.stderr)
        return 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def _window_parser() -> _Parser:
    parser = _Parser(
        prog="gdstudio",
        description="Open the gradient descent studio.",
        epilog="To run a descent without a window, see: gdstudio run --help",
    )
    parser.add_argument("file", nargs="?", type=Path, help="a project or data file to open")
    parser.add_argument("--version", action="version", version=f"gdstudio {__version__}")
    parser.add_argument(
        "--self-test", action="store_true", help="check this installation, and exit 0 or 1"
    )
    return parser


def _run_parser() -> _Parser:
    parser = _Parser(prog="gdstudio run", description="Run a descent without a window.")
    # So that "--start -1,2" and "--x-min -1e3" are values, not unknown options.
    parser._negative_number_matcher = re.compile(r"-[\d.]")
    parser.add_argument("project", nargs="?", type=Path, help="a project, whose settings to use")
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print the results as JSON")
    output.add_argument("--trace", type=Path, metavar="F.csv", help="write every step; - prints")
    output.add_argument("--save", type=Path, metavar="F.gds", help="write the project")
    own = parser.add_argument_group("your own data")
    own.add_argument("--data", type=Path, metavar="FILE", help="a text table or a workbook")
    own.add_argument("--x", action="append", metavar="COL", help="a feature's name or number")
    own.add_argument("--y", metavar="COL", help="the target's name or number")
    own.add_argument("--sheet", help="a workbook's sheet, by name or number")
    own.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    descent = parser.add_argument_group("descent")
    generated = parser.add_argument_group("generated data")
    for name, spec in SPECS.items():
        default = "picked to suit" if spec.default is None else spec.default or "none"
        (generated if spec.generates_data else descent).add_argument(
            f"--{name.replace('_', '-')}",
            metavar="|".join(spec.kind.labels) if isinstance(spec.kind, Choice) else None,
            help=f"{spec.help} Default: {default}.",
        )
    return parser


def _open_window(options: argparse.Namespace) -> int:
    if options.self_test:
        from gdstudio.gui.self_test import self_test

        return self_test()
    from gdstudio.gui.app import launch

    if options.file and not options.file.exists():
        raise ValueError(f"there is no file or command named {options.file}")
    launch(file=options.file)
    return 0


def _run(options: argparse.Namespace) -> int:
    _refuse_overwriting_inputs(options)
    project, view = _project(options)
    plan = make_plan(project.settings, project.data, project.entry.origin)
    with _progress("Descending") as report:
        for run in unfold(plan):
            report(run.steps / plan.steps)
    steps_are_output = options.trace in (Path("-"), Path("/dev/stdout"))
    if options.trace:
        from gdstudio.files.trace_csv import write_steps, write_trace

        with _progress("Writing steps") as report:
            if steps_are_output and sys.stdout:  # a windowed program has none
                write_steps(sys.stdout.buffer, run, report)
                sys.stdout.flush()
            elif not steps_are_output:
                write_trace(options.trace, run, report)
    if options.save:
        from gdstudio.files.project_file import save_project

        save_project(options.save, project, view)
    results = json.dumps(run.as_dict(), allow_nan=False) if options.json else summary_text(run)
    print(results, file=sys.stderr if steps_are_output else sys.stdout, flush=True)
    return 0


def _project(options: argparse.Namespace) -> tuple[Project, View]:
    """The project that the command describes: a saved or new one, with the options applied."""
    project, view = Project(), View()
    given = {name: getattr(options, name) for name in SPECS}
    changes = {name: read_setting(name, text) for name, text in given.items() if text is not None}
    if options.project:
        from gdstudio.files.project_file import load_project

        if options.data:
            raise ValueError("give a project or --data, not both")
        if options.project.suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods"):
            raise ValueError(f"{options.project} is not a {SUFFIX} project; put --data before it")
        project, view = load_project(options.project)
        same_model = changes.get("model", project.settings.model) == project.settings.model
        if "alpha" in changes and "scale" not in changes and same_model:  # α turns scaling off
            changes["scale"] = make_plan(project.settings, project.data).problem.scale
    if options.data or (project.data and not changes.get("surface")):
        refuse_generator_options(changes)
    if options.data:
        from gdstudio.files.tables import load_dataset

        with _progress("Reading") as report:
            choices = options.x or (), options.y, options.sheet, options.decimal
            project = Project(load_dataset(options.data, *choices, report))
    elif options.x or options.y or options.sheet or options.decimal:
        raise ValueError("--x, --y, --sheet and --decimal need --data")
    return change_settings(project, changes), view


def _refuse_overwriting_inputs(options: argparse.Namespace) -> None:
    clashes = [("trace", "data"), ("trace", "project"), ("trace", "save"), ("save", "data")]
    for output, other in clashes:
        written, kept = getattr(options, output), getattr(options, other)
        if written and kept and _same_file(written, kept):
            raise ValueError(f"--{output} would overwrite {kept}")


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)


@contextmanager
def _progress(label: str) -> Iterator[Callable[[float], None]]:
    """A percentage on a terminal, shown only once the work has taken a moment."""
    due, shown = time.monotonic() + 0.3, ""

    def report(share: float) -> None:
        nonlocal due, shown
        if time.monotonic() > due and sys.stderr and sys.stderr.isatty():
            due, shown = time.monotonic() + 0.1, f"{label}: {share:4.0%} (Ctrl+C cancels)"
            print(f"\r{shown}", end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
