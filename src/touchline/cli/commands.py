"""Each command is one call of the public API. Nothing heavy is imported before it is needed."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import touchline
from touchline.cli.messages import complain, progress_bar, show_inspection, show_results
from touchline.io.folder import check_destination

OK, REFUSED, WRONG_CALL, INTERRUPTED = 0, 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console that cannot show a name must not stop the run
            stream.reconfigure(errors="replace")
    # Nothing here multiplies large matrices, and idle BLAS threads spin on the cores that parse.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    options = _parser().parse_args(arguments)
    try:
        status: int = options.run(options)
    except touchline.TouchlineError as error:
        complain(str(error))
        return WRONG_CALL if isinstance(error, touchline.UsageError) else REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`
        sys.stdout = io.StringIO()
        return OK
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "touchline",
        description="From a squad's raw tracking exports to results and a report, offline.",
        epilog="Exit status: 0 if every recording was used, 1 if any was refused, 2 for a wrong call.",
    )
    parser.add_argument("--version", action="version", version=f"touchline {touchline.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    demo = commands.add_parser("demo", help="simulate a squad's match and analyse it")
    demo.add_argument("-o", "--out", type=Path, default=Path("touchline-demo"), help="default: %(default)s")
    demo.set_defaults(run=_demo)

    analyse = commands.add_parser(
        "analyse", aliases=["analyze"], help="analyse one session's files or folders"
    )
    analyse.add_argument("-o", "--out", type=Path, required=True, help="the folder for the results")
    analyse.add_argument(
        "--preset", metavar="NAME", help="soccer-men (the default), soccer-women, rugby or fieldwiz"
    )
    analyse.set_defaults(run=_analyse)

    inspect = commands.add_parser("inspect", help="say what each file is and how it will be read")
    inspect.set_defaults(run=_inspect)

    for command in (analyse, inspect):
        command.add_argument(
            "paths", nargs="+", type=Path, metavar="PATH", help="a recording, an archive or a folder"
        )
        command.add_argument(
            "--session", type=Path, metavar="FILE", help="default: session.toml beside the recordings"
        )
    return parser


def _demo(options: argparse.Namespace) -> int:
    check_destination(options.out)
    print("Simulating a match. No real player's data is used.", flush=True)
    with progress_bar() as progress:
        results = touchline.demo(options.out / "recordings", progress=progress)
    return _finish(results, options.out)


def _analyse(options: argparse.Namespace) -> int:
    check_destination(options.out)
    with progress_bar() as progress:
        results = touchline.analyse(
            options.paths, session=options.session, preset=options.preset, progress=progress
        )
    return _finish(results, options.out)


def _finish(results: "touchline.Results", folder: Path) -> int:
    show_results(results, results.write(folder))
    return REFUSED if results.refused else OK


def _inspect(options: argparse.Namespace) -> int:
    with progress_bar() as progress:
        files = touchline.inspect(options.paths, session=options.session, progress=progress)
    for file in files:
        show_inspection(file)
    return REFUSED if any(file.any_refused for file in files) else OK
