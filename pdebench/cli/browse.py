"""`pdebench list` and `pdebench check`."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from pdebench.configuration.catalog import GROUPS, descriptions
from pdebench.errors import InputError, noting, suggestion
from pdebench.files import SharedFolder
lazy from pdebench.cli.overrides import read_request
lazy from pdebench.configuration.compose import job_of
lazy from pdebench.plots.check import plot_problem
lazy from pdebench.runs import methods
lazy from pdebench.runs.precision import double_precision


def list_choices(command: Namespace) -> int:
    for group in command.groups:
        if group not in GROUPS:
            raise InputError(f"there is no group '{group}'. {suggestion(group, GROUPS)}")
    sections = []
    for group in command.groups or GROUPS:
        lines = [f"  {name:<22} {text}" for name, text in descriptions(group, command.config_dir).items()]
        sections.append("\n".join([group, *lines]))
    print("\n\n".join(sections))
    return 0


def check(command: Namespace) -> int:
    request = read_request(command, [f"problem={command.problem.removeprefix('problem=')}"])
    with request.session() as session:
        config = session.compose(request.single())
        job, folder = job_of(config, request), Path(config.hydra.runtime.output_dir)

    with double_precision(job.source):
        with noting() as notes:
            problem = methods.build_problem(job.source)
        print(methods.describe_problem(problem), *(f"note: {text}" for text in notes), sep="\n", flush=True)
        # The picture comes before the checks: it is most useful when one of them fails.
        if job.settings.plots and job.source.kind == "pde":
            with TemporaryDirectory() as drafts:
                plot_problem(problem, draft := Path(drafts, "geometry.png"))
                picture = SharedFolder(folder).write(draft.name, draft.read_bytes())
            print(f"Geometry and normals: {picture}", flush=True)
        methods.check_problem(problem)
        methods.method_module(job.settings).create(problem, job.settings)
    print("No fault found.")
    return 0
