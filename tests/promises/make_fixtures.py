"""Make the stored projects of a release, and record what that release does with them.

    git worktree add ../released f0e251c
    PYTHONPATH=../released:tests python tests/promises/make_fixtures.py

It needs the `dev` extra. It makes only the projects that `projects/` lacks. Never delete one to
make a failing test pass: each stands for files that users already have. All items and labels are
synthetic.
"""

import gzip
import json
import shutil
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from promises import made_with_0_1, made_with_0_2
from promises.released import (
    HERE,
    MADE,
    PROJECTS,
    attempts,
    clock,
    expected_file,
    figures,
    levels_met,
    opened,
    past,
    request_hashes,
    run,
    running_release,
    working_in,
)
from promises.shop import must, write

import axcal

MAKERS = {"0.1.0": made_with_0_1.MAKERS, "0.2.0": made_with_0_2.MAKERS}


def make(name, maker, folder):
    """Do the maker's steps, and grade with each certificate. Returns the facts seen on the way."""
    expected = {"certificates": {}}
    # The projects of 0.1.0 were made on a clock that stood still.
    with working_in(folder, name, MADE, tick=name not in made_with_0_1.MAKERS) as server:
        maker(server)
        for path in sorted(Path("certificates").glob("*.json")):
            judge, items = path.stem, next(Path().glob("new.*"))
            with clock(MADE + timedelta(days=3)):
                must(f"grade {items} --judge {judge} -o graded-{judge}.jsonl")
            certificate = json.loads(path.read_text())
            expected["certificates"][judge] = {k: certificate[k] for k in ("status", "expires")}
        if name.endswith("planted"):
            expected["requests"] = sorted(request_hashes(server))
    return expected


def pack(name, folder):
    """The reverse of `unpack`."""
    if folder.with_name("outside").exists():
        folder.with_name("outside").rename(folder / "outside")
    private = (HERE.parents[1], Path(axcal.__file__).parents[1], sys.prefix, "PRIVATE KEY")
    ignored = shutil.ignore_patterns("__pycache__", "*.html")
    kept = shutil.copytree(folder, PROJECTS / name, ignore=ignored)
    for path in sorted(kept.rglob(".*"), reverse=True):
        path.rename(path.with_name(f"dot-{path.name[1:]}"))
    for path in filter(Path.is_file, kept.rglob("*")):
        assert not any(str(text).encode() in path.read_bytes() for text in private), path
    for path in [*kept.glob("dot-axcal/*.sqlite"), *kept.glob("dot-axcal/*.json")]:
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
        path.unlink()


def reopen(name, judges):
    """What the release itself makes of the stored project."""
    with tempfile.TemporaryDirectory() as scratch, opened(name, Path(scratch)):
        expected = {"history": past(run("history")[1])}
        if axcal.__version__ != "0.1.0":
            expected["levels"] = {judge: levels_met(judge) for judge in judges}
        if not name.endswith("pending"):
            expected["report"] = {k: must("report")[k] for k in ("status", "at", "changes")}
        if name == "experiment":
            expected["compare"] = figures(must("compare runs.jsonl --baseline bare"))
        code, data = run("certify")
        expected["certify"] = {"exit code": code, "figures": figures(data)}
        expected["attempts"] = attempts(data)
    return expected


def main():
    version = running_release()
    file = expected_file(version)
    expected = json.loads(file.read_text()) if file.exists() else {}
    for name, maker in MAKERS[version].items():
        if (PROJECTS / name).exists():
            continue
        # The sealed record of a run names its folder, so that folder is a neutral one.
        folder = Path("/tmp/axcal-stored/shop")
        folder.parent.mkdir()
        try:
            folder.mkdir()
            expected[name] = make(name, maker, folder)
            pack(name, folder)
        finally:
            shutil.rmtree(folder.parent)
        expected[name] |= reopen(name, expected[name]["certificates"])
        write(file, expected)
        print(name)


if __name__ == "__main__":
    main()
