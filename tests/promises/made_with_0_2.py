"""What was done with release 0.2.0 to make each of its stored projects."""

import importlib
import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml
from promises.released import MADE, clock, unpack
from promises.shop import (
    GROUNDED,
    POLICY,
    certify_signed,
    item,
    labelled,
    model,
    must,
    project,
    truth,
    write,
)
from support.chat_server import verdicts
from support.labelling import Review, data_in

WORD_JUDGE = {"kind": "python", "function": "my_judge:judge"}


def days_later(days):
    return clock(MADE + timedelta(days=days), tick=True)


def write_word_judge(imports=None):
    """It fails what holds the word `BANNED`, which is its own or comes from the named module."""
    source = f"from {imports} import BANNED" if imports else 'BANNED = "guarantee"'
    body = '    return "fail" if BANNED in item.text else "pass"\n'
    write("my_judge.py", f"{source}\n\n\ndef judge(item, criterion):\n{body}")


def with_promises(numbers):
    """Every other defect is a promise. No two responses are the same, or tuning would take both."""
    rows = labelled(numbers)
    for number, row in zip(numbers, rows, strict=True):
        if number % 4 != 1:
            good = f"Your parcel leaves the north depot as order {number}."
            row["response"] = f"{good} I promise." if number % 2 else good
    return rows


def tuning_project(judges, **settings):
    project(judges, items=with_promises(range(100, 120)), tuning="tuning.jsonl", **settings)
    write("tuning.jsonl", with_promises(range(200, 224)))
    new = with_promises(range(300, 304))
    write("new.csv", [{key: row[key] for key in item(0)} for row in new])


def tuned(server):
    """A judge that was taught examples and guidance, and one whose threshold was fitted."""
    name = "0.2.0/tuned"
    judges = {"taught": model(name, "learner"), "rated": model(name, "rater", scale=[1, 5])}
    judges["rated"]["threshold"] = 5
    tuning_project(judges, models={"big": model(name, "teacher")})
    must("tune --judge taught --method both --apply")
    must("tune --judge rated --apply")
    learned = yaml.safe_load(Path("tuned/taught.yaml").read_text())["criteria"]["grounded"]
    assert learned["guidance"] and learned["examples"]
    must("certify")


def combined(server):
    """A stack, a cascade and a panel."""
    name = "0.2.0/combined"
    scorer = 'def {0}(item, criterion):\n    return 0.1 if "{0}" in item.text else 0.9\n'
    write("scores.py", "\n\n".join(map(scorer.format, ("guarantee", "promise"))))
    scored = {"kind": "python", "scale": [0, 1], "threshold": 0.5}
    scorers = [scored | {"function": f"scores:{word}"} for word in ("guarantee", "promise")]
    cheap = model(name, "sure", confidence="stated", price={"input": 0.1, "output": 0.4})
    thorough = model(name, "thorough", price={"input": 2, "output": 8})
    judges = {
        "stacked": {"kind": "stack", "members": scorers},
        "thrifty": {"kind": "cascade", "members": [cheap, thorough]},
        "voted": {"kind": "panel", "members": [thorough], "draws": 3},
    }
    tuning_project(judges)
    must("tune --judge stacked --apply")
    must("tune --judge thrifty --apply")
    must("certify")


def prompts(server):
    """Signed certificates for the user's own prompt and for stated confidence; a faulty rubric."""
    name = "0.2.0/prompts"
    write("faithful.txt", "Source: {context}\nAnswer: {answer}\nEnd with your verdict.\n")
    verdict = {"pattern": r"Verdict: (\w+)", "pass": ["FAITHFUL"], "fail": ["UNFAITHFUL"]}
    judges = {
        "ours": model(name, "freeform", system="", prompt="faithful.txt", verdict=verdict),
        "stated": model(name, "sure", confidence="stated"),
        "flawed": model(name, "flawed"),
    }
    vague = GROUNDED | {"text": "The response makes proper use of our guidelines."}
    project(judges, [vague], repeats=2)
    certify_signed()


def refitted(server):
    """`threshold: tuned`, with a share of the labels to fit it on."""
    judges = {
        "rated": model("0.2.0/refitted", "rater", scale=[1, 5], threshold="tuned"),
        "words": {"kind": "overlap", "threshold": "tuned"},
    }
    project(judges, items=labelled(range(100, 140)), tuning=0.3)
    must("certify")


@contextmanager
def reviewing(*options):
    """`axcal review` in a process whose clock is this one's. Yields it and its items' numbers."""
    program = (
        f"import time_machine; time_machine.travel({datetime.now(UTC).timestamp()}).start();"
        "from axcal.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "review", "--json", *options]
    with subprocess.Popen(command, stdout=-1, stderr=-1, text=True) as process:
        try:
            address = next(line for line in process.stderr if line.startswith("http://"))
            review = Review(process, address.strip())
            page = data_in(review.page())
            yield review, [int(page["items"][task["item"]]["id"][1:]) for task in page["tasks"]]
            review.stop()
        finally:
            process.kill()


def reviewed(server):
    """Two raters' labels from `review`, with notes, an undo, a correction, a skip and a tie."""
    write_word_judge()
    project({"mine": WORD_JUDGE}, items=[item(n) for n in range(100, 124)])
    with reviewing("--pick", "all") as (review, numbers):
        for task, number in enumerate(numbers):
            right, wrong = truth(number), truth(number + 1)
            if number == 100:  # Were the undo lost, this would tie with the other rater's label.
                slip = review.call("a", task, wrong)["mine"][str(task)][-1]
                review.call("a", task, wrong, undoes=slip["labelled_at"])
            elif number == 101:
                review.call("a", task, wrong)
                review.call("a", task, right, note="On a second reading, it is invented.")
            elif number == 102:
                review.call("a", task, "skip", note="Nicht prüfbar")
            else:
                review.call("a", task, right)
            if number < 116 and number != 102:
                review.call("b", task, wrong if number == 103 else right)
    with days_later(1):
        must("certify")


def looks(server):
    """Labels were added twice under `looks: any`."""
    judges = {"mini": model("0.2.0/looks", "hasty")}
    for day, (size, exit_code) in enumerate([(10, 3), (24, 3), (80, 0)]):
        policy = {"level": "basic", "looks": "any"}
        project(judges, items=labelled(range(100, 100 + size)), policy=policy)
        with days_later(day):
            must("certify", exit_code)


def attempts(server):
    """Three models were tried on the same labels, and two tries were planned."""
    policy = {"level": "basic", "looks": 2}
    tries = [("lenient", 1), ("hasty", 3), ("judge", 0)]
    for day, (name, exit_code) in enumerate(tries):
        judges = {"mini": model("0.2.0/attempts", name)}
        project(judges, items=labelled(range(100, 130)), policy=policy)
        with days_later(day):
            must("certify", exit_code)


def planted(server):
    """A provisional certificate, on the built-in recipes and the user's own."""
    rival = {"texts": ["We guarantee it is cheaper at {another shop|a rival store}."]}
    own = {"dimension": "groundedness", "severity": "moderate"}
    recipes = [
        own | {"name": "rival_named", "operator": "add", "options": rival},
        own | {"name": "depot_moved", "function": "my_edits:move"},
    ]
    write("brand.yaml", {"format": 1, "recipes": recipes})
    moved = 'item.response.replace("north", rng.choice(["south", "east"]))'
    write("my_edits.py", f"def move(item, rng):\n    return {moved}\n")
    write("good.jsonl", [item(n) for n in range(100, 116, 2)])
    project(
        {"mini": model("0.2.0/planted")},
        labelled=None,
        good="good.jsonl",
        variants_per_severity=6,
        policy=dict.fromkeys(POLICY, 0) | {"human_labels": "optional"},
        degradations=["auto", "brand.yaml"],
        seed=3,
    )
    must("certify")


def retired(server):
    """The config and the rubric name retired recipes, with a successor and without."""
    names = ["answer_invented", "clause_spliced", "item_excluded"]
    body = (
        '    return "pass" if item.text.removeprefix("Your parcel") in item.context else "fail"\n'
    )
    write("my_judge.py", f"def judge(item, criterion):\n{body}")
    project({"mine": WORD_JUDGE}, [GROUNDED | {"degradations": names}], degradations=names)
    must("certify")


def examples(server):
    """An exact check, shown right by examples."""
    check = {"check": "pattern", "forbid": "guarantee"}
    write("examples.csv", [item(n) | {"grounded": truth(n)} for n in range(100, 112)])
    judges = {"exact": {"kind": "checks", "checks": {"grounded": check}}}
    project(judges, labelled=None, examples="examples.csv", policy=None)
    must("certify")


def offline(server):
    """A Python judge with only its own files, and a recorded one that errs. They earn levels."""
    write_word_judge(imports="my_words")
    write("my_words.py", 'BANNED = "guarantee"\n')
    write("policy.txt", "No guarantees.\n")
    numbers = range(100, 170)
    write("labelled.csv", [item(n) | {"grounded": truth(n)} for n in numbers])
    recorded = [*numbers, *range(300, 304)]
    rows = [{"id": f"r{n}", "grounded": truth(n + (n in (100, 101, 102, 103)))} for n in recorded]
    write("recorded.csv", rows)
    judges = {
        "mine": WORD_JUDGE | {"depends_on": ["policy.txt"]},
        "earlier": {"kind": "recorded", "table": "recorded.csv"},
    }
    project(judges, labelled="labelled.csv", repeats=2, policy={"level": "basic"})
    must("certify")


def imported(server):
    """A Python judge that imports a module from outside the project."""
    Path("../outside").mkdir()
    write("../outside/team_words.py", 'BANNED = "guarantee"\n')
    importlib.invalidate_caches()
    write_word_judge(imports="team_words")
    project({"mine": WORD_JUDGE})
    must("certify")


def rejected(server):
    """The judge never passed."""
    project({"mini": model("0.2.0/rejected", "lenient")})
    must("certify", 1)


def _certified_and_then_broken(name, server, command):
    """`earlier.sqlite` is the store of a checkout that has only the first run's verdicts."""
    project({"mini": model(name)})
    must("certify")
    shutil.copy(".axcal/verdicts.sqlite", ".axcal/earlier.sqlite")
    server.script = lambda request: verdicts(grounded="pass")
    with days_later(1):
        must(command, 1)


def overturned(server):
    _certified_and_then_broken("0.2.0/overturned", server, "certify --fresh")


def withdrawn(server):
    _certified_and_then_broken("0.2.0/withdrawn", server, "drift")


def upgraded(server):
    """0.2.0 went on with 0.1.0's `chat`. It renewed one certificate, and left three."""
    unpack("chat", Path.cwd())
    for path in Path().glob("graded-*"):
        path.unlink()
    write("new.csv", [item(n) for n in range(302, 306)])
    with days_later(2):
        must("certify --judge rated --fresh")
    formats = [json.loads(path.read_text())["format"] for path in Path().glob("certif*/*.json")]
    assert sorted(formats) == [1, 1, 1, 2]


def upgraded_rejected(server):
    """0.2.0 asked the judge of 0.1.0's `rejected` again, and rejected it too."""
    unpack("rejected", Path.cwd())
    server.script = lambda request: verdicts(grounded="pass")
    with days_later(2):
        must("certify --fresh", 1)


_MAKERS = (
    *(tuned, combined, prompts, refitted, reviewed, looks, attempts, planted, retired, examples),
    *(offline, imported, rejected, overturned, withdrawn, upgraded, upgraded_rejected),
)
MAKERS = {f"0.2.0/{maker.__name__}": maker for maker in _MAKERS}
