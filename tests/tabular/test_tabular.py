import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdebench.errors import InputError, located, noting
from pdebench.tabular import read_chunks, read_table


def read(text, required=("x", "y"), **options):
    table = read_table(text.encode() if isinstance(text, str) else text, required, **options)
    return {name: column.tolist() for name, column in table.items()}


@given(
    rows=st.lists(st.tuples(*[st.floats(-1e30, 1e30)] * 2), min_size=1, max_size=8),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", " ."]),
    order=st.permutations(range(3)),
    cell=st.sampled_from(["{}", " {} ", '"{}"']),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    start=st.sampled_from(["", "\ufeff", "Readings of x and y\n\n", "sep=;\n"]),
    titles=st.sampled_from([("x", "y", "note"), ("X", "Y", "Note"), ("x [m]", "y (m)", "id")]),
)
def test_a_table_reads_the_same_however_it_is_saved(rows, marks, order, cell, newline, start, titles):
    delimiter, decimal = marks
    lines = [
        titles,
        *((f"{x:.17e}".replace(".", decimal), f"{y:.17e}".replace(".", decimal), "a") for x, y in rows),
    ]
    text = start + newline.join(delimiter.join(cell.format(line[i]) for i in order) for line in lines)
    assert read(text) == {"x": [x for x, _ in rows], "y": [y for _, y in rows]}


@given(st.text('xy019,;.-e" \t\n#\0é', max_size=40), st.booleans())
def test_any_text_gives_finite_columns_or_an_input_error(text, with_header):
    try:
        (table,) = read_chunks(
            io.BytesIO(("x,y\n" * with_header + text).encode()), ["x", "y"], headerless=True
        )
    except InputError:
        return
    assert np.isfinite([table["x"], table["y"]]).all()


@pytest.mark.parametrize(
    "text",
    [
        "# x y\n1234.5 -2\n",
        "x,y,\nm,m,\n1234.5,−2,\n,,\n# the end\n",
        "x;y\n1.234,5;-2\n",
        'x,y\n"1,234.5",-2\n',
        "x;y\n1 234,5;-2,0\n",
        "x,y\n1.2345D+03,-2\nx,y\n",
        'x,y,note\n1234.5,-2,"two\nlines"\n',
        "x,y,température\n1234.5,-2,é\n",
        '"x\n(m)","y\r\n[m]"\n1234.5,-2\n',
        'x,y,"a\nnote"\n1234.5,-2,a\n',
        '"A title\nx,y\n1234.5,-2\n',
        "u,x,y\n#N/A,1234.5,-2\n",
        "statistic,x,y\nmean,1234.5,-2\n",
    ],
)
def test_other_spellings(text):
    assert read(text) == {"x": [1234.5], "y": [-2]}


def test_an_empty_cell_means_not_measured_where_that_is_allowed():
    table = read_table(b"x,u,v\n0,1,\n1,N/A,2\n2\n", ["x"], ["u", "v", "w"], missing_ok=["u", "v", "w"])
    np.testing.assert_equal(table, {"x": [0, 1, 2], "u": [1, np.nan, np.nan], "v": [np.nan, 2, np.nan]})


def test_names_that_differ_in_case_alone_are_kept_apart():
    assert read("X,T,t\n1,2,3\n", ["x", "t"], optional=["T"]) == {"x": [1], "t": [3], "T": [2]}
    with pytest.raises(InputError, match="no column is named 't'"):
        read("x,T\n1,2\n", ["x", "t"], optional=["T"])


@pytest.mark.parametrize("title", ["time", "s"])
def test_a_temperature_is_not_taken_for_the_time(title):
    reserved = ["T"] if title == "s" else ["u"]
    with pytest.raises(InputError, match="no column is named"):
        next(read_chunks(io.BytesIO(f"x,{title},T\n1,2,3\n".encode()), ["x", "t"], reserved=reserved))


@pytest.mark.parametrize("row", ["#2,4,5", " % 2,4,5", "Total,0.3,0.9", "MEAN:,1,2", "Grand total,1,2"])
def test_a_row_that_is_struck_out_or_sums_up_is_left_out_with_a_note(row):
    with noting() as notes, located("a.csv"):
        assert read(f"n,x,y\n1,2,3\n{row}\n# plain words\n3,6,7\n") == {"x": [2, 6], "y": [3, 7]}
    assert len(notes) == 1 and notes[0].startswith("a.csv: line 3 starts with")


def test_a_misspelt_column_of_readings_is_named():
    with noting() as notes:
        read_table(b"x,u,v_measured\n0,1,2\n", ["x"], ["u", "v"], ["u", "v"])
    assert notes == ["no column is named v, and these are not read: v_measured"]


def test_one_column_may_have_decimal_commas():
    assert read("x\n0,5\n1,25\n", ["x"]) == {"x": [0.5, 1.25]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("x,z\n1,2\n", "no column is named 'y': line 1 reads 'x,z'"),
        ("1,2\n3,4\n", "Start the table with a header"),
        ("x,y,x\n1,2,3\n", "2 columns 'x'"),
        ("x,y\n1,2\n\n3,\n", "line 4, column 'y': '' gives no value"),
        ("x,y\n1,2\n3,4 mm\n", "line 3, column 'y': '4 mm' is not a finite number"),
        ("x,y\n1,inf\n", "line 2, column 'y'"),
        ("x,y\n,\nnan,nan\n1,2\n", "line 3, column 'x'"),
        ("x,y\n0,5,1,5\n", "line 2: .* has 4 cells"),
        ('x,y\n"1,234",2\n', "line 2, column 'x': '1,234' may mean 1.234 or 1234"),
        ("x;y\n0,5;1.234\n", "'1.234' may mean"),
        ('x,y,note\n1,2,"a\n3,4,b\n', "line 2: a quotation mark is not closed"),
        ('x,y,"note\n1,2,a\n3,4,b"\n5,6,c\n', "line 1: a quotation mark is not closed"),
        ("x,y\n1,2\n".encode("utf-16"), "CSV UTF-8"),
        ("x,y,θ\n1,2,3\n".encode("cp1253"), "not UTF-8 text, near .*x,y,"),
        pytest.param(("x,y,note\n" + "1,2,a\n" * 9000 + "1,2,é").encode("cp1252"), "CSV UTF-8", id="late"),
        ("n,x,y\n#1,2,3\n", "starts with # or % is a comment"),
    ],
)
def test_a_faulty_or_ambiguous_table_is_refused_with_line_and_value(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_long_table_comes_in_chunks_before_it_is_read_to_the_end():
    stream = io.BytesIO(b"x\n" + b"".join(b"%d\n" % row for row in range(120_000)))
    chunks = read_chunks(stream, ["x"])
    first = next(chunks)
    assert stream.tell() < len(stream.getvalue()) / 2
    np.testing.assert_array_equal(np.concatenate([first["x"], *(c["x"] for c in chunks)]), np.arange(120_000))
