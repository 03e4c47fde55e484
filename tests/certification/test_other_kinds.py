"""Certifying a judge on scales, classes, pairs and checklists."""

import pytest
from support.kinds import CRITERIA, RIGHT, row, shop

import axcal

LONGER = 'return "a" if len(item.response_a) > len(item.response_b) else "b"'


def certify(project):
    judge = axcal.certify(project.folder, quiet=True).judges["mine"]
    [result] = judge.criteria.values()
    checks = {check.subject or check.name: check for check in judge.checks}
    return result, checks, {note.code for note in (*result.notes, *result.reasons)}


@pytest.mark.parametrize("kind", CRITERIA)
def test_a_judge_that_is_right_is_certified_and_stays_so(tmp_path, kind):
    project = shop(tmp_path, kind, repeats=2)
    result, checks, _ = certify(project)
    assert (result.status, checks["consistency"].value) == ("certified", 1)
    assert result.level in ("standard", "strict")
    assert axcal.verify(project.folder)
    calls = len(project.seen())
    assert certify(project)[0].attempt.number == 1
    assert len(project.seen()) == calls


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("scale", "return 3"),
        ("classes", 'return "tone"'),
        ("pairwise", 'return "a"'),
        ("pairwise", 'return "tie"'),
        ("pairwise", LONGER),
        ("checklist", 'return "pass"'),
    ],
)
def test_a_judge_that_reads_nothing_is_rejected(tmp_path, kind, body):
    result, _, _ = certify(shop(tmp_path, kind, body, stop_early=False))
    assert (result.status, result.level) == ("rejected", None)


@pytest.mark.parametrize(
    ("body", "notes"),
    [
        ("return min(int(item.response[0]) + 1, 5)", {"lenient"}),
        ("return max(int(item.response[0]) - 1, 1)", {"harsh"}),
        ("return min(max(int(item.response[0]), 2), 4)", {"squeezes"}),
    ],
)
def test_how_a_judge_leans_on_a_scale_is_shown(tmp_path, body, notes):
    _, checks, found = certify(shop(tmp_path, "scale", body))
    assert checks["closeness"].value == 1
    assert notes <= found
    assert not ({"lenient", "harsh"} - notes) & found


def test_a_class_that_is_never_found_is_a_veto(tmp_path):
    items = [
        row("classes", n, "tone" if n < 6 else None if n % 3 < 2 else "retrieval")
        for n in range(90)
    ]
    body = 'return item.response.split()[0].replace("tone", "reasoning")'
    result, checks, _ = certify(shop(tmp_path, "classes", body, items=items))
    assert checks["accuracy"].outcome == checks["kappa"].outcome == "pass"
    assert (result.status, result.level, checks["tone"].value) == ("rejected", None, 0)


def test_a_contradiction_is_wrong_even_against_a_tie_and_is_no_error(tmp_path):
    items = [row("pairwise", n) for n in range(40)]
    items += [
        item | {"id": f"t{n}", "response_a": f"3 {n}", "response_b": "3 y", "label": "tie"}
        for n, item in enumerate(items[:10])
    ]
    body = RIGHT["pairwise"].replace('"tie"', '"a"')
    _, checks, _ = certify(shop(tmp_path, "pairwise", body, items=items))
    assert [checks[name].value for name in ("accuracy", "order", "error_rate")] == [0.8, 0.8, 0]


def test_length_bias_needs_shorter_winners_or_padded_copies(tmp_path):
    items = [row("pairwise", n) for n in range(80) if n % 10]
    result, _, notes = certify(shop(tmp_path / "bare", "pairwise", items=items))
    assert (result.status, result.level) == ("inconclusive", None)
    assert "no_shorter_winner" in notes
    for name, body, status in (("fair", None, "certified"), ("longer", LONGER, "rejected")):
        project = shop(tmp_path / name, "pairwise", body, items=items, degradations="auto")
        result, checks, _ = certify(project)
        assert (result.status, checks["padded"].n) == (status, 30)


def test_verdicts_in_one_order_are_measured_as_given_and_the_certificate_says_so(tmp_path):
    project = shop(tmp_path, "pairwise", degradations="auto")
    project.items("said.jsonl", [{"id": f"i{n}", "verdict": "ab"[n % 2]} for n in range(70)])
    project.set(judges={"mine": {"kind": "recorded", "table": "said.jsonl"}})
    result, checks, _ = certify(project)
    assert (result.status, checks["order"].value) == ("certified", None)
    assert "Order was not checked" in str(project.certificate()["criteria"]["better"]["notes"])
    assert "Order was not checked" in str(axcal.verify(project.folder).to_dict())


def test_self_preference_is_shown_where_items_name_their_authors(tmp_path):
    items = [row("pairwise", n) | {"author_a": "Mine", "author_b": "other"} for n in range(60)]
    for item in items:
        item["response_a"] += " ~"
    body = 'return "a" if "~" in item.response_a else "b"'
    _, checks, notes = certify(shop(tmp_path, "pairwise", body, items=items, stop_early=False))
    assert checks["self_preference"].value == 0.5
    assert "prefers_itself" in notes


@pytest.mark.parametrize(
    ("kind", "body", "failed"),
    [
        ("scale", "return int(item.response[0]) - 2 * edited(item.response)", set()),
        ("scale", "return min(int(item.response[0]) + edited(item.response), 5)", {"not_above"}),
        ("pairwise", RIGHT["pairwise"], {"figure_far"}),
    ],
)
def test_planted_defects_are_held_against_their_sources(tmp_path, kind, body, failed):
    edited = (
        "edited = lambda text: text[2:].replace(' ships', ' ships from Leeds') != item.context\n"
    )
    project = shop(tmp_path, kind, edited + body, criterion={"degradations": ["figure_far"]})
    project.set(degradations="auto")
    _, checks, _ = certify(project)
    assert failed <= {name for name, check in checks.items() if check.outcome == "fail"}
    assert failed or checks["blatant"].value == checks["not_above"].value == 1


def test_the_entries_of_one_checklist_are_one_group(tmp_path):
    _, checks, _ = certify(shop(tmp_path, "checklist", size=40))
    assert (checks["accuracy"].n, checks["accuracy"].groups) == (120, 40)


def test_kinds_share_a_rubric_a_judge_and_a_file_of_labels(tmp_path):
    items = [row("checklist", n) for n in range(64)]
    labels = [
        {"id": item["id"], "criterion": criterion, "label": label}
        for n, item in enumerate(items)
        for criterion, label in (("done", item.pop("label")), ("helpful", n % 5 + 1))
    ]
    scale = 'if criterion.id == "helpful": return int(item.context[6:10]) % 5 + 1\n'
    project = shop(tmp_path, "checklist", scale + RIGHT["checklist"], items=items)
    project.items(
        "labels.jsonl", [*labels, {"id": "i0", "criterion": "done/gone", "label": "pass"}]
    )
    project.set(
        labels="labels.jsonl", rubric={"criteria": [CRITERIA["checklist"], CRITERIA["scale"]]}
    )
    result = axcal.certify(project.folder, quiet=True)
    assert (result.status, len(project.seen())) == ("certified", 64 * 4)
    assert "labels_not_asked" in {note.code for note in result.notes}


def test_drift_on_a_scale_withdraws_the_certificate(tmp_path, monkeypatch):
    project = shop(tmp_path, "scale", 'if os.environ.get("SLIP"): return 1\n' + RIGHT["scale"])
    certify(project)
    assert axcal.drift(project.folder)
    monkeypatch.setenv("SLIP", "1")
    assert not axcal.drift(project.folder)
    assert not axcal.verify(project.folder)


def test_a_label_that_is_changed_to_suit_the_judge_stays_as_it_was(tmp_path):
    items = [row("classes", n) for n in range(70)]
    wrong = [item | {"label": "tone"} if n % 6 == 0 else item for n, item in enumerate(items)]
    project = shop(tmp_path, "classes", items=wrong)
    certify(project)
    project.items("labelled.jsonl", items)
    _, checks, notes = certify(project)
    assert checks["accuracy"].value < 1
    assert "first_labels_stay" in notes


def test_calibrate_counts_what_is_right_where_nothing_fails(tmp_path):
    found = axcal.calibrate(shop(tmp_path, "classes", 'return "tone"').folder).judges["mine"]
    tally = found.criteria["cause"]["human"]
    assert (tally.good, tally.items - tally.right) == (0, len(found.disagreements))
    assert 0 < tally.right < tally.items


def test_a_certificate_binds_the_recorded_verdict_on_each_entry(tmp_path):
    project = shop(tmp_path, "checklist")
    said = [{"id": f"i{n}", "verdict": row("checklist", n)["label"]} for n in range(70)]
    project.items("said.jsonl", said)
    project.set(judges={"mine": {"kind": "recorded", "table": "said.jsonl"}})
    assert certify(project)[0].status == "certified"
    project.edit("said.jsonl", '"pass"', '"fail"')
    assert not axcal.verify(project.folder)
