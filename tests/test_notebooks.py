import json
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# What each notebook's prose tells its reader to expect in the output.
SHOWS = {
    "1-first-certificate": ["exact: provisional for figures"],
    "2-blind-spot": ["digits: rejected", "Blind spot: unit_changed", "units: provisional"],
    "3-human-labels": ["overlap: rejected", "first_person: rejected", "Falcon in both: 0.50"],
    "4-tighten-a-criterion": ["is not in the context", "within 50%", "literal: provisional"],
    "5-experiment": ["exact: provisional", "no_secret", "supported"],  # Its dice are not seeded.
    "6-pairs-scales-checklists": ["GPT-4: certified", "agent-as-a-judge: certified", "leniency"],
}


def test_every_notebook_is_run():
    assert {path.stem for path in (ROOT / "notebooks").glob("*.ipynb")} == set(SHOWS)


@pytest.mark.parametrize("name", SHOWS)
def test_the_notebook_is_committed_with_its_outputs_and_no_path(name):
    cells = json.loads((ROOT / "notebooks" / f"{name}.ipynb").read_text(encoding="utf-8"))["cells"]
    shown = [output.get("data", output) for cell in cells for output in cell.get("outputs", ())]
    text = "".join(part for data in shown for part in data.get("text/plain", data.get("text", ())))
    assert all(expected in text for expected in SHOWS[name])
    assert not re.search(r"(?<![\w.)])/(tmp|home|root|Users|var)/", text)


@pytest.mark.slow
@pytest.mark.parametrize("name", SHOWS)
def test_the_notebook_shows_what_it_says(name, tmp_path, monkeypatch, request):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if any("load_dataset" in cell.source for cell in code):
        monkeypatch.setenv("AXCAL_TEST_DATA", str(request.getfixturevalue("public_data")))

    clone, scratch = tmp_path / "clone", tmp_path / "scratch"
    shutil.copytree(ROOT / "datasets", clone / "datasets")
    for folder in (clone / "notebooks", scratch):
        folder.mkdir()
    before = set(clone.rglob("*"))
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("IPYTHONDIR", str(scratch / "ipython"))
    monkeypatch.delenv("MPLBACKEND", raising=False)

    # The kernel listens on 127.0.0.1, which is jupyter_client's default.
    nbclient.execute(notebook, cwd=str(clone / "notebooks"), timeout=120)

    outputs = [output for cell in code for output in cell.outputs]
    shown = [output.get("data", {}) for output in outputs]
    text = "\n".join(data.get("text/plain", "") for data in shown)
    text += "".join(output.get("text", "") for output in outputs)
    for expected in SHOWS[name]:
        assert expected in text
    assert any("image/png" in data for data in shown)
    assert not [output.text for output in outputs if "Warning" in output.get("text", "")]
    assert set(clone.rglob("*")) == before
