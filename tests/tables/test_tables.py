"""The first seed of each row marked `ci`. scripts/tables runs every row and seed."""

import pytest
from jobs import run_job
from table_rows import Row, read_table, table_names


def rows_by_run():
    runs = {}
    for table in map(read_table, table_names()):
        for row in table.rows:
            if row.ci:
                runs.setdefault((row.words, row.seeds[0]), []).append((row, table.record()[row.name]))
    return [pytest.param(*run, rows, id=rows[0][0].name) for run, rows in runs.items()]


@pytest.mark.tables
@pytest.mark.parametrize(("words", "seed", "rows"), rows_by_run())
def test_row_holds(words, seed, rows, tmp_path):
    report = run_job(words, seed, tmp_path / "run")
    faults = [
        fault for row, recorded in rows for fault in row.faults({seed: row.measurement(report)}, recorded)
    ]
    assert not faults, report


@pytest.mark.parametrize("name", table_names())
def test_every_row_composes_and_has_a_limit_and_a_record(name):
    table = read_table(name)
    assert len({row.name for row in table.rows}) == len(table.rows)
    for row in table.rows:
        assert (row.published() or row.target) and set(table.record()[row.name]) == set(row.seeds), row.name


def seeds(*figures):
    return {seed: {"figure": figure, "status": "stopped"} for seed, figure in enumerate(figures)}


@pytest.mark.parametrize(
    ("measured", "recorded", "fault"),
    [
        (seeds(1e-7, 1e-7, 1e-5), seeds(1e-8), None),
        (seeds(1e-5), seeds(), None),
        (seeds(1e-5, 1e-5, 1e-7), seeds(), "above the limit"),
        (seeds(1e-3), seeds(), "worst seed"),
        (seeds(1e-7), seeds(1e-12, 1e-10), "far above the recorded"),
        (seeds(3e-7), seeds(1e-8, 2e-8), "far above the recorded"),
        (seeds(3e-7), seeds(1e-9, 2e-8), None),
        (seeds(1e-7, 1e-7, None), seeds(), "no figure"),
    ],
)
def test_verdict(measured, recorded, fault):
    faults = Row(name="row", target=1e-6, seed_limit=1e-4, seeds=[0, 1, 2]).faults(measured, recorded)
    assert fault in faults[0] if fault else not faults


def test_one_seed_is_not_held_to_a_published_median():
    row, recorded = Row(name="row", overrides=["activation=silu"], seeds=[0, 1, 2]), seeds(5e-8, 9e-8, 2e-7)
    assert not row.faults(seeds(3e-7), recorded)
    assert "above the limit" in row.faults(seeds(3e-7, 3e-7, 5e-8), recorded)[0]


def test_figure_against_a_reference():
    row = Row(name="row", metric="inferred.D.value", against=2)
    assert row.measurement({"status": "stopped", "inferred": {"D": {"value": 1.5}}})["figure"] == 0.25
