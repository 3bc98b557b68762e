"""The command line's grammar and help."""

from argparse import SUPPRESS, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path

from pdebench.version import __version__

COMMANDS = {
    "list": "show the choices of every group",
    "check": "validate a problem, echo its equations and draw its geometry; no training",
    "eval": "evaluate a run at the points of a CSV file",
    "export": "write a run's solution as a VTK file",
    "resume": "go on with a run, or with every unfinished run of a sweep",
    "summarize": "make one table and comparison plots of all runs below a folder",
}

_INFO = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")
_EPILOG = """\
examples:
  pdebench problem=flower optimizer=lm activation=silu
  pdebench problem=./rod.yaml tol=1e-8
  pdebench problem=hjb problem.define.lam=10
  pdebench -m problem=circle,flower activation=tanh,silu seed=0,1,2
  pdebench --config-dir ./mine problem=poisson network=siren optimizer=adamw

settings (--cfg job shows them all):
  problem=NAME|FILE.yaml   a built-in problem, or your own
  network= optimizer= sampler= activation= constraints=
                           see `pdebench list`; the defaults suit the problem
  experiment=paper         the source paper's own settings
  tol=1e-8                 stop once the estimated error is below this
  max_seconds=60           stop after this much training
  test.against=auto        score against the default solver, where there is no exact solution
  seed=1 plots=false network.width=20 weights.boundary=10
  hydra.run.dir=DIR        the run's folder (default: outputs/DATE/TIME)
  hydra.sweep.dir=DIR      a sweep's folder
  hydra/launcher=local     run a sweep's jobs side by side; slurm on a cluster

commands (each has --help):
{commands}

exit status: 0 the answer can be used, 1 it failed or cannot be trusted, 2 bad input
"""


def parse_command(words: list[str]) -> Namespace:
    """Options may stand anywhere among the overrides."""
    if words and words[0] in COMMANDS:
        return _command_parser(words[0]).parse_intermixed_args(words[1:])
    return _run_parser().parse_intermixed_args(words or ["--help"])


def _run_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="pdebench",
        usage="pdebench [-m] [KEY=VALUE ...]\n       pdebench COMMAND ...",
        description="Solve a PDE without a mesh, and estimate the error of the answer.",
        epilog=_EPILOG.format(commands="\n".join(f"  {name:<11}{text}" for name, text in COMMANDS.items())),
        formatter_class=RawDescriptionHelpFormatter,
    )
    _add_overrides(parser)
    parser.add_argument("-m", "--multirun", action="store_true", help="run every combination of a,b,c values")
    parser.add_argument(
        "-c", "--cfg", choices=["job", "hydra", "all"], help="print the configuration and stop"
    )
    parser.add_argument("-p", "--package", help="with --cfg: only this part")
    parser.add_argument("--resolve", action="store_true", help="with --cfg: resolve interpolations")
    parser.add_argument("-i", "--info", nargs="?", const="all", choices=_INFO, help="print what Hydra finds")
    parser.add_argument("--hydra-help", action="store_true", help="print Hydra's own help")
    parser.add_argument("-r", "--run", action="store_true", help=SUPPRESS)
    _add_config_options(parser)
    parser.add_argument(
        "-sc",
        "--shell-completion",
        metavar="install=SHELL",
        help='tab completion for bash, zsh or fish: eval "$(pdebench -sc install=bash)"',
    )
    parser.add_argument("--version", action="version", version=f"pdebench {__version__}")
    parser.set_defaults(handler="run:run")
    return parser


def _command_parser(name: str) -> ArgumentParser:
    parser = ArgumentParser(prog=f"pdebench {name}", description=COMMANDS[name])
    if name in ("list", "check", "resume"):
        _add_config_options(parser)
    if name in ("eval", "export", "resume"):
        parser.add_argument("--trust", action="store_true", help="run the code that the folder names")
    if name == "list":
        parser.add_argument("groups", nargs="*", default=[], metavar="GROUP", help="show these groups only")
        parser.set_defaults(handler="browse:list_choices")
    elif name == "check":
        parser.add_argument("problem", metavar="FILE_OR_NAME", help="a problem file, or a built-in name")
        _add_overrides(parser)
        parser.set_defaults(handler="browse:check")
    elif name == "summarize":
        parser.add_argument("folder", type=Path, metavar="DIR", help="the tables and plots are written here")
        parser.set_defaults(handler="sweep:summarize")
    else:
        parser.add_argument("folder", type=Path, metavar="RUN", help="a run's folder")
    if name == "resume":
        _add_overrides(parser)
        parser.set_defaults(handler="run:resume")
    elif name == "eval":
        parser.add_argument("points", type=Path, metavar="POINTS.csv", help="a column for each coordinate")
        _add_formulas(parser)
        parser.set_defaults(handler="export:evaluate")
    elif name == "export":
        parser.add_argument("file", type=Path, metavar="FILE.vtu", help="the file to write")
        _add_formulas(parser)
        parser.add_argument("--grid", type=int, metavar="N", help="nodes along each axis")
        parser.add_argument(
            "--at",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="hold a variable fixed, as in t=0.5",
        )
        parser.set_defaults(handler="export:export")
    return parser


def _add_config_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-cd",
        "--config-dir",
        "-cp",
        "--config-path",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a folder of your own groups and configs, which win over the built-in ones",
    )
    parser.add_argument("-cn", "--config-name", default="config", metavar="NAME", help="the primary config")


def _add_overrides(parser: ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE", help="a setting to change")


def _add_formulas(parser: ArgumentParser) -> None:
    parser.add_argument(
        "formulas",
        nargs="*",
        default=[],
        metavar="FORMULA",
        help="a further column, such as u_x or 'flux=-k*u_y'",
    )
