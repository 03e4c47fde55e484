"""An upgrade hides no edit of the user's, and brings back no rejected or withdrawn judge."""

import json
import shutil
from pathlib import Path

import pytest
from promises.released import paid, run
from promises.stored import ANY_STATUS, WITHDRAWN, each, edit, verify
from support.chat_server import verdicts

OVERTURNED = ["rejected", "0.2.0/overturned", "0.2.0/upgraded_rejected"]


def put_back_the_certificate():
    (old,) = Path("certificates/history").iterdir()
    shutil.copy(old, "certificates/mini.json")


def pass_everything(request):
    return verdicts(grounded="pass")


@pytest.mark.parametrize(
    ("name", "judge", "file", "old", "new"),
    [
        ("chat", "plain", "rubric.yaml", "supported", "backed"),
        ("chat", "plain", "axcal.yaml", "model: flawed", "model: other"),
        ("chat", "plain", "axcal.yaml", "min_tpr: 0.4", "min_tpr: 0.41"),
        ("chat", "plain", "labels.jsonl", '"pass"', '"fail"'),
        ("chat", "plain", "certificates/plain.json", "2027-03-01", "2028-03-01"),
        ("chat", "tailored", "system.txt", "audit", "skim"),
        ("offline", "mine", "my_words.py", ".strip()", ".strip().upper()"),
        ("offline", "mine", "banned.txt", "guarantee", "promise"),
        ("checks", "runs", "wanted.txt", "<3", "<4"),
        ("planted", "mini", "brand.yaml", "cheaper", "dearer"),
        ("planted", "mini", "my_edits.py", "south", "west"),
        ("planted", "mini", "axcal.yaml", "seed: 3", "seed: 4"),
        ("rewrites", "mini", "rewrites.jsonl", "guarantee", "promise"),
        ("0.2.0/tuned", "taught", "tuned/taught.yaml", "A promise is not", "A promise is"),
        ("0.2.0/tuned", "taught", "tuned/taught.yaml", "truth: pass", "truth: fail"),
        ("0.2.0/tuned", "taught", "axcal.yaml", "tuned: true", "tuned: false"),
        ("0.2.0/tuned", "rated", "tuned/rated.yaml", "threshold: 3.0", "threshold: 1.0"),
        ("0.2.0/combined", "stacked", "tuned/stacked.yaml", "bias: -", "bias: "),
        ("0.2.0/combined", "stacked", "scores.py", "0.1", "0.9"),
        ("0.2.0/combined", "thrifty", "tuned/thrifty.yaml", "fail_below", "pass_from"),
        ("0.2.0/combined", "thrifty", "axcal.yaml", "model: sure", "model: other"),
        ("0.2.0/combined", "voted", "axcal.yaml", "draws: 3", "draws: 5"),
        ("0.2.0/prompts", "ours", "faithful.txt", "your verdict", "a guess"),
        ("0.2.0/prompts", "ours", "axcal.yaml", "- UNFAITHFUL", "- DOUBTFUL"),
        ("0.2.0/prompts", "ours", "rubric.yaml", "proper", "any"),
        ("0.2.0/prompts", "stated", "axcal.yaml", "confidence: stated", "confidence: logprobs"),
        ("0.2.0/prompts", "stated", "certificates/stated.json", "2027-03-01", "2028-03-01"),
        ("0.2.0/refitted", "rated", "axcal.yaml", "model: rater", "model: other"),
        ("0.2.0/refitted", "words", "axcal.yaml", "tuning: 0.3", "tuning: 0.5"),
        ("0.2.0/reviewed", "mine", "labels.jsonl", '"label": "skip"', '"label": "fail"'),
        ("0.2.0/reviewed", "mine", "labels.jsonl", '"undoes"', '"other"'),
        ("0.2.0/reviewed", "mine", "labelled.jsonl", "905 minutes", "4 minutes"),
        ("0.2.0/looks", "mini", "axcal.yaml", "looks: any", "looks: 1"),
        ("0.2.0/looks", "mini", "labelled.jsonl", '"pass"', '"fail"'),
        ("0.2.0/attempts", "mini", "axcal.yaml", "looks: 2", "looks: 3"),
        ("0.2.0/planted", "mini", "brand.yaml", "cheaper", "dearer"),
        ("0.2.0/planted", "mini", "my_edits.py", "south", "west"),
        ("0.2.0/planted", "mini", "axcal.yaml", "seed: 3", "seed: 4"),
        ("0.2.0/planted", "mini", "axcal.yaml", "- auto", "- padded"),
        ("0.2.0/planted", "mini", "good.jsonl", "north", "south"),
        ("0.2.0/retired", "mine", "axcal.yaml", "answer_invented", "figure_far"),
        ("0.2.0/examples", "exact", "examples.csv", "golden", "silver"),
        ("0.2.0/examples", "exact", "axcal.yaml", "forbid: guarantee", "forbid: promise"),
        ("0.2.0/offline", "mine", "my_words.py", "guarantee", "promise"),
        ("0.2.0/offline", "mine", "policy.txt", "No", "Some"),
        ("0.2.0/offline", "earlier", "recorded.csv", "r110,pass", "r110,fail"),
        ("0.2.0/imported", "mine", "../outside/team_words.py", "guarantee", "promise"),
        ("0.2.0/upgraded", "rated", "axcal.yaml", "model: rater", "model: other"),
        ("0.2.0/upgraded", "plain", "labels.jsonl", '"pass"', '"fail"'),
    ],
)
def test_a_released_certificate_still_binds_the_users_inputs(name, judge, file, old, new, enter):
    enter(name)
    assert verify(f"--judge {judge}") == 0
    edit(file, old, new)
    assert verify(f"--judge {judge}") == 1


@each([*OVERTURNED, *WITHDRAWN])
def test_a_voided_certificate_stays_void_even_if_put_back(name, enter):
    server = enter(name)
    assert verify() == 1
    put_back_the_certificate()
    assert (verify(), run(f"grade new.csv {ANY_STATUS}")[0], paid(server)) == (1, 1, 0)


@pytest.mark.slow
@each([*OVERTURNED, *WITHDRAWN])
def test_it_stays_void_once_todays_code_has_written_to_the_project(name, enter):
    enter(name).script = pass_everything
    assert run("certify")[0] == 1
    put_back_the_certificate()
    assert verify() == 1


@each(["0.2.0/overturned", "0.2.0/withdrawn"])
def test_an_older_checkouts_verdicts_bring_no_judge_back(name, enter):
    server = enter(name)
    server.script = pass_everything
    Path(".axcal/earlier.sqlite").replace(".axcal/verdicts.sqlite")
    assert run("certify")[1]["status"] in ("rejected", "inconclusive")
    assert verify() == 1
    assert paid(server) > 0


def test_a_judge_that_never_passed_grades_nothing(enter):
    server = enter("0.2.0/rejected")
    assert (verify(), run(f"grade new.csv {ANY_STATUS}")[0], paid(server)) == (1, 1, 0)


def test_verdicts_of_the_first_release_never_vouch_for_a_module_that_it_did_not_bind(enter):
    """Release 0.2.0 took such verdicts as coming from the module as it then was."""
    enter("0.2.0/imported")
    assert verify() == 0
    ledger = Path("certificates/ledger.jsonl")
    run_of_the_first_release = json.loads(ledger.read_text().splitlines()[0]) | {"format": 1}
    ledger.write_text(json.dumps(run_of_the_first_release) + "\n" + ledger.read_text())
    code, data = run("verify")
    assert (code, "team_words.py" in data["problems"][0]) == (1, True)
    words = Path("../outside/team_words.py")
    words.write_text(words.read_text().replace("guarantee", "nothing says this"))
    assert run("certify")[1]["status"] == "rejected"
