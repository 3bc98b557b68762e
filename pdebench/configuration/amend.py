"""The changes that a stored job can take."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pdebench.configuration.compose import reference_table
from pdebench.configuration.job import Job
from pdebench.configuration.objects import set_aside
from pdebench.configuration.overrides import overridden, steps_of
from pdebench.errors import InputError
from pdebench.schema import validated
from pdebench.settings import TARGET, Settings

_FREE = ("tol", "max_seconds", "checkpoint_seconds", "plots", "test", "optimizer")
_FIXED = ("name", "methods", TARGET)


def amended(job: Job, changes: Mapping[str, Any]) -> Job:
    """Only what leaves the checkpoint valid. A Python caller may give the run's own objects again."""
    given, objects = set_aside(changes)
    overrides: dict[str, Any] = {}
    for key, value in given.items():
        if key == "optimizer" and isinstance(value, dict) and key not in objects:
            overrides |= {f"{key}.{name}": own for name, own in value.items()}
        elif not (key in objects and getattr(job.settings, key).target):
            overrides[key] = value
    for key in overrides:
        head, *rest = steps_of(key)
        if head not in _FREE or (head == "optimizer" and (not rest or rest[0] in _FIXED)):
            raise InputError(
                f"'{key}' cannot change when a run resumes; start a new run, or choose from: "
                "tol, max_seconds, checkpoint_seconds, plots, test.*, optimizer.*"
            )
    values = job.settings.as_dict()
    if job.settings.optimizer.target:  # its file need not name the runner's options
        values["optimizer"] |= {name: None for name in ("steps", "batch") if f"optimizer.{name}" in overrides}
    hidden = {"code_folders": job.settings.code_folders, "objects": objects}
    settings = validated(Settings, overridden(values, overrides) | hidden)
    table = (
        job.reference_table
        if settings.test.against == job.settings.test.against
        else reference_table(settings, Path())
    )
    return replace(job, settings=settings, overrides=job.overrides | overrides, reference_table=table)
