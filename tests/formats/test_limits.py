import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from axcal.formats.tables.reading import read_table

pytestmark = pytest.mark.slow

READ = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
from axcal import InputError
from axcal.formats.items import read_items
from axcal.formats.rubrics import read_rubric
try:
    (read_rubric if sys.argv[1].endswith((".yaml", ".md")) else read_items)(sys.argv[1])
except InputError as error:
    print(error)
"""


def text(make):
    return lambda path: path.write_text(make())


def aliases(form):
    levels = (f"a{n + 1}: &a{n + 1} {form.format(', '.join([f'*a{n}'] * 9))}" for n in range(30))
    return text(lambda: "\n".join(["a0: &a0 {k: v}", *levels]))


def sparse(size):
    def write(path):
        with path.open("wb") as file:
            file.truncate(size)

    return write


def packed(member):
    def write(path):
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open(member, "w") as file,
        ):
            for _ in range(21):
                file.write(b" " * 10**7)

    return write


def repeated(wrap):
    """A text of 3 MB, stored once and used by each of 1,000 rows."""

    def write(path):
        texts = pa.DictionaryArray.from_arrays([0] * 1000, ["a" * 3 * 10**6])
        table = pa.table({"response": wrap(texts)})
        pq.write_table(table, path, compression="zstd", store_schema=False)

    return write


FILES = {
    "objects.json": text(lambda: "[" + "{}," * 20 * 10**6 + "{}]"),
    "repeated.parquet": repeated(lambda texts: texts),
    "listed.parquet": repeated(lambda texts: pa.ListArray.from_arrays([0, 1000], texts)),
    "nested.parquet": repeated(lambda texts: pa.StructArray.from_arrays([texts], ["a"])),
    "aliases.yaml": aliases("[{}]"),
    "merges.yaml": aliases("{{<<: [{}]}}"),
    "deep.yaml": text(lambda: "[" * 10**6),
    "large.md": sparse(3 * 10**6),
    "deep.jsonl": text(lambda: '{"response": ' + "[" * 10**6),
    "nested.json": text(lambda: '[{"response": ' + "[" * 200 + "]" * 200 + "}]"),
    "long.jsonl": text(lambda: '{"response": "' + "a" * 11 * 10**6 + '"}'),
    "long.json": text(lambda: '[{"response": "' + "a" * 11 * 10**6 + '"}]'),
    "long.csv": text(lambda: 'response\n"' + ("a" * 999 + "\n") * 11_000 + '"'),
    "wide.csv": text(lambda: ",".join(map(str, range(10**5)))),
    "endless.jsonl": sparse(2 * 10**9),
    "endless.csv": sparse(2 * 10**9),
    "large.json": sparse(2 * 10**9),
    "packed.xlsx": packed("xl/sharedStrings.xml"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize("name", FILES)
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, monkeypatch, name):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    FILES[name](tmp_path / name)
    said = subprocess.check_output([sys.executable, "-c", READ, tmp_path / name], timeout=60)
    (tmp_path / name).unlink()
    assert name in said.decode()
    assert "limit" in said.decode()


def test_parquet_whose_rows_share_a_long_text_is_read(tmp_path):
    rows = [{"response": str(n), "context": "a" * 10**4, "tags": [{"a": "x"}]} for n in range(2000)]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "t.parquet", row_group_size=700)
    assert [row for _, row in read_table(tmp_path / "t.parquet")] == rows
