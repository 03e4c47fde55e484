import csv
import re
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from axcal import InputError
from axcal.formats.tables.cells import cell_number
from axcal.formats.tables.reading import read_columns, read_table, write_table

CLEAN = 'id,response\n007,"café, €5"\n8,NA\n'
SEMICOLONS = "id;response\n007;café, €5\n8;NA\n"
ROWS = [{"id": "007", "response": "café, €5"}, {"id": "8", "response": "NA"}]
SAVED = {
    "byte-order mark": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16 tabs": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "windows-1252": SEMICOLONS.encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "title": f"Answers from March\n\n{CLEAN}".encode(),
    "padded title": f"Response;\n;\n{SEMICOLONS};\n".encode(),
    "comments": f'# by us, today, for you\n"# id - the id"\n{CLEAN}'.encode(),
    "blank rows": f"\n{CLEAN}\n  \n,\n".encode(),
    "spaced": 'id, response\n007, "café, €5"\n8, NA\n'.encode(),
    "joined files": (CLEAN + "id,response\n").encode(),
}
FORMULAS = ["=1+1", "+44 20", "- a bullet", "@sum(A1)", "\t=1", "'=1", " =1"]


def rows_of(source):
    return [row for _, row in read_table(source)]


@pytest.mark.parametrize("how", SAVED)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, how):
    (tmp_path / "t.csv").write_bytes(SAVED[how])
    assert rows_of(tmp_path / "t.csv") == ROWS


def test_one_column_keeps_its_commas(tmp_path):
    (tmp_path / "t.csv").write_text("response\nYes, it is\nNo, sorry\n")
    assert rows_of(tmp_path / "t.csv") == [{"response": "Yes, it is"}, {"response": "No, sorry"}]


def test_a_header_of_unfamiliar_names_is_found_under_a_title(tmp_path):
    (tmp_path / "t.csv").write_text("Run 3, March\ngpt,ann,bo\nanswer,label,2\n1,2,3\n")
    assert read_table(tmp_path / "t.csv").columns == ["gpt", "ann", "bo"]


def test_places_are_the_lines_of_the_file(tmp_path):
    (tmp_path / "t.csv").write_text('Title\nid,response\n1,"a\nb"\n\n2,c\n')
    assert [place for place, _ in read_table(tmp_path / "t.csv")] == [
        "t.csv line 3",
        "t.csv line 6",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.json", '{"id": "1"}\n{"id": "2"}'),
        ("t.jsonl", '[\n{"id": "1"},\n{"id": "2"}\n]'),
        ("t.json", '{"format": 1, "items": [{"id": "1"}, {"id": "2"}]}'),
        ("t.json", '{"id": {"0": "1", "1": "2"}}'),
        ("t.jsonl", '\ufeff{"id": "1"}\r\n\r\n\ufeff{"id": "2"}\r\n'),
    ],
)
def test_json_is_read_by_its_shape(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert rows_of(tmp_path / name) == [{"id": "1"}, {"id": "2"}]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "id,response\n1,a\n2,b, and c\n", "line 3: 3 cells under 2 headers"),
        ("t.csv", 'id,response\n1,"open\n2,b\n', "line 2: a quote is stray or never closed"),
        ("t.csv", "", "empty"),
        ("t.jsonl", '{"id": 1}\n{"id": 2,}\n', "line 2: not valid JSON"),
        ("t.jsonl", '{"id": 1, "id": 2}\n', "line 1: the key 'id' is given twice"),
        ("t.jsonl", '{"id": 1}\n7\n', "line 2: expected an object"),
        ("t.json", '{"format": 2, "items": [{"id": 1}]}', "format 2 is newer"),
        ("t.xlsx", "id,response", "cannot be read as a workbook"),
        ("t.parquet", "id,response", "cannot be read as Parquet"),
        ("t.xls", "", "save it as .csv"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        rows_of(tmp_path / name)


def test_a_workbook_with_a_cover_a_title_merges_and_typed_formulas(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in (["March"], [], ["id", "context", "response"], [7, "c", "=1+1"], [8, None, True]):
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert [list(row.values()) for _, row in table] == [[7, "c", "=1+1"], [8, "c", True]]
    assert table.notes == ["t.xlsx: read the sheet 'Data', and not 'Sheet'."]


def test_a_formula_gives_the_result_that_excel_saved(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "label"], ["a", 0], ["b", "=0+1"]):
        book.active.append(row)
    book.save(tmp_path / "typed.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "typed.xlsx") as typed,
        zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as saved,
    ):
        for name in typed.namelist():
            saved.writestr(name, re.sub(rb"</f><v( ?/>|></v>)", b"</f><v>1</v>", typed.read(name)))
    assert [row["label"] for row in rows_of(tmp_path / "saved.xlsx")] == [0, 1]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "json", "jsonl"])
def test_awkward_text_reads_back_unchanged(tmp_path, suffix):
    texts = [*FORMULAS, "007", "NA", " a\r\nb ", '"q"', "\x1b[0m_x000D_", "店😀\u2028", "#N/A"]
    rows = [{"id": str(n), "response": text} for n, text in enumerate(texts)]
    write_table(tmp_path / f"t.{suffix}", iter(rows))
    assert rows_of(tmp_path / f"t.{suffix}") == rows


@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("'=,;\"\n\t#")), min_size=1))
def test_any_text_survives_csv(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    rows = [{"id": str(n), "response": text} for n, text in enumerate(texts)]
    write_table(path, rows)
    assert rows_of(path) == rows


def test_no_written_cell_is_a_formula(tmp_path):
    for name in ("t.csv", "t.xlsx"):
        write_table(tmp_path / name, [{"=text": text, "number": -1.5} for text in FORMULAS])
    with (tmp_path / "t.csv").open(newline="") as file:
        cells = list(csv.reader(file))
    assert {row[0][0] for row in cells} == {"'"}
    assert cells[1][1] == "-1.5"
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_text_too_long_for_excel_is_refused_rather_than_cut(tmp_path):
    with pytest.raises(InputError, match="row 2: 40,000 characters do not fit"):
        write_table(tmp_path / "t.xlsx", [{"response": "a" * 40_000}])
    assert not list(tmp_path.iterdir())


def test_columns_are_trimmed_text_with_blanks_missing(tmp_path):
    (tmp_path / "t.csv").write_text("Item ID; Judge \n007;NA\n8; NA \n9;\n10\n")
    frame = read_columns(tmp_path / "t.csv", ["item_id", "judge"])
    assert frame["item_id"].tolist() == ["007", "8", "9", "10"]
    assert frame["judge"].value_counts().to_dict() == {"NA": 2}
    given = pd.DataFrame({"judge": [1.0, None, 0.5], "id": [1, 2, 3]})
    given.to_parquet(tmp_path / "t.parquet")
    for source in (given, tmp_path / "t.parquet"):
        assert read_columns(source, ["judge"])["judge"].dropna().tolist() == ["1", "0.5"]


@pytest.mark.parametrize(
    "body",
    [
        "1,a\n2, é\n3,\n",
        "1,a\n,\n2,b\n",
        "1,a\nid,label\n",
        "1,a\n\n2\n",
        '1,"a,b"\n',
        "1,'=a\n",
        "",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_whole_columns_hold_what_the_rows_do(tmp_path, body, encoding):
    (tmp_path / "t.csv").write_bytes(f"Title\n\nid,label\n{body}".encode(encoding))
    frame = read_columns(tmp_path / "t.csv", ["label", "id"]).astype(object).fillna("")
    rows = [{k: (v or "").strip() for k, v in row.items()} for row in rows_of(tmp_path / "t.csv")]
    assert frame.to_dict("records") == rows


def test_decimal_commas_are_read_unless_ambiguous():
    assert [cell_number(text, "") for text in ("0,8", "0,125", " 2.5", "")] == [
        0.8,
        0.125,
        2.5,
        None,
    ]
    with pytest.raises(InputError, match="decimals or thousands"):
        cell_number("1,234", "")


def test_reading_text_formats_imports_nothing_heavy(tmp_path):
    for suffix in ("csv", "json", "jsonl"):
        write_table(tmp_path / f"t.{suffix}", ROWS)
    code = (
        "import sys; from axcal.formats.items import read_items\n"
        "for suffix in ('csv', 'json', 'jsonl'): read_items('t.' + suffix)\n"
        "print({'pandas', 'numpy', 'pyarrow', 'openpyxl'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"set()"


def test_one_stray_separator_far_down_does_not_make_a_table(tmp_path):
    lines = ["Ticket,Bot reply", "1,Hello", "   ", "2,So", "3,It is red; it is round"]
    (tmp_path / "a.csv").write_text("\n".join(lines))
    table = read_table(tmp_path / "a.csv")
    assert (table.columns, len(list(table))) == (["Ticket", "Bot reply"], 3)
