import csv
import io
import re

from hypothesis import given
from hypothesis import strategies as st

from pdebench.runs.tables import Table


def test_formats():
    table = Table([{"problem": "a_b|c", "error": 1 / 3, "empty": None}, {"problem": "=1+1", "k": "-2"}], {})
    assert table.as_text().splitlines()[2] == "a_b|c    3.33e-01"
    assert table.as_csv() == "problem,error,k\na_b|c,0.3333333333333333,\n'=1+1,,-2\n"
    assert table.as_markdown().splitlines()[2] == r"| a_b\|c | 3.33e-01 |  |"
    assert table.as_latex().splitlines()[4] == r"a\_b\textbar{}c & 3.33e-01 &  \\"


@given(st.text('ab=+-@|\\&%$#_{}^~<>[]*`,"\n\r\t', min_size=1, max_size=12))
def test_users_text_stays_in_its_cell(text):
    table = Table([{"problem": text, "error": 1.0}], {})
    _, (cell, _) = csv.reader(io.StringIO(table.as_csv(), newline=""))
    assert cell in (text, f"'{text}") and not cell.lstrip().startswith(tuple("=+-@"))
    _, _, markdown = table.as_markdown().splitlines()
    assert re.sub(r"\\.", "", markdown).count("|") == 3
    bare = re.sub(r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{[\[*]\}", "", table.as_latex().splitlines()[4])
    assert re.findall(r"[&%$#_{}^~\\]", bare) == ["&", "\\", "\\"]
