import sqlite3
import time
from contextlib import closing

import pytest
from support.scripted import Scripted, calls_for, outcomes, run, store_in

from axcal.core.errors import InputError
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer
from axcal.models.base import Usage
from axcal.running.store import Job, Store


def execute(folder, sql):
    store_in(folder).parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(store_in(folder))) as db:
        db.executescript(sql)


def test_the_store_keeps_itself_out_of_git(tmp_path):
    run(tmp_path, Scripted(), calls_for(1))
    assert (tmp_path / ".axcal" / ".gitignore").read_text() == "*\n"


def test_a_store_whose_folder_cannot_be_written_is_named(tmp_path):
    (tmp_path / ".axcal" / ".gitignore").mkdir(parents=True)
    with pytest.raises(InputError, match=r"verdicts\.sqlite: .*the disk has room"):
        run(tmp_path, Scripted(), calls_for(1))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: store_in(f).write_text("not a database" * 99), "damaged"),
        (lambda f: store_in(f).write_bytes(store_in(f).read_bytes()[:5000]), "damaged"),
        (lambda f: execute(f, "UPDATE answers SET body = '{'"), "damaged"),
        (lambda f: execute(f, "UPDATE answers SET body = '[]'"), "damaged"),
        (lambda f: execute(f, "PRAGMA user_version = 4"), "format 4 .* upgrade axcal"),
        (lambda f: execute(f, "PRAGMA application_id = 0"), "not an axcal verdict store"),
    ],
)
def test_a_damaged_newer_or_foreign_store_is_named_and_left_alone(tmp_path, spoil, message):
    run(tmp_path, Scripted(), calls_for(3))
    spoil(tmp_path)
    before, judge = store_in(tmp_path).read_bytes(), Scripted()
    with pytest.raises(InputError, match=f"verdicts.sqlite: .*{message}"):
        run(tmp_path, judge, calls_for(3))
    assert (judge.asked, store_in(tmp_path).read_bytes()) == ([], before)


def test_a_store_that_cannot_be_made_stops_the_run_before_a_call_is_paid(tmp_path):
    store_in(tmp_path).mkdir(parents=True)
    judge = Scripted()
    with pytest.raises(InputError, match="cannot use the verdict store"):
        run(tmp_path, judge, calls_for(3))
    assert judge.asked == []


class Parsing(Scripted):
    """Version 2 of its parser reads every stored reply as a fail."""

    parser: int = 1
    rereads: str = "fail"

    def versions(self):
        return {"parser": self.parser}

    def reread(self, call, stored):
        better = Answer.for_all(call, Verdict("fail"))
        return {"fail": better, "cannot": stored, "ask": None}[self.rereads]


@pytest.mark.parametrize(
    ("rereads", "outcome", "parser", "calls"),
    [("fail", "fail", 2, 0), ("cannot", "pass", 1, 0), ("ask", "pass", 2, 1)],
)
def test_an_answer_of_an_older_parser_is_reread(tmp_path, rereads, outcome, parser, calls):
    [first], _ = run(tmp_path, Parsing(used=Usage(5, 1)), calls_for(1))
    judge = Parsing(parser=2, rereads=rereads, used=Usage(5, 1))
    [second], spent = run(tmp_path, judge, calls_for(1))
    assert (outcomes([second]), second.versions) == ([outcome], {"parser": parser})
    assert (spent.calls, second.at == first.at, second.usage) == (calls, not calls, first.usage)


def test_an_answer_without_versions_is_of_version_1(tmp_path):
    run(tmp_path, Scripted(), calls_for(1))
    execute(tmp_path, "UPDATE answers SET body = json_remove(body, '$.versions')")
    execute(tmp_path, "PRAGMA user_version = 1")
    assert outcomes(run(tmp_path, Parsing(), calls_for(1))[0]) == ["pass"]
    assert outcomes(run(tmp_path, Parsing(parser=2), calls_for(1))[0]) == ["fail"]


def test_nothing_dated_in_the_future_counts_even_once_its_time_has_come(tmp_path):
    soon = time.time() + 0.2
    with closing(Store(store_in(tmp_path))) as writer, closing(Store(writer.path)) as reader:
        writer.put([("early", soon, "a"), ("past", soon - 1, "b")])
        writer.put_job(["early"], Job("tag", soon))
        assert (reader.get("early", str), reader.job("early")) == (None, None)
        time.sleep(0.2)
        writer.put([("since", time.time(), "c"), ("late", time.time() + 60, "d")])
        found = [reader.get(key, str) for key in ("early", "past", "since", "late")]
        assert (found, reader.job("early")) == ([None, "b", "c", None], None)
