import csv
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

import axcal


def table(*cells, columns=("human", "judge")):
    """Rows from (count, value, value, ...)."""
    return [dict(zip(columns, row, strict=True)) for count, *row in cells for _ in range(count)]


def agree(rows, **options):
    found = axcal.agree(rows, **{"judge": "judge", "human": "human"} | options).to_dict()
    json.dumps(found, allow_nan=False)
    return found


MIXED = table((8, "fail", "fail"), (2, "fail", "pass"), (3, "pass", "fail"), (27, "pass", "pass"))


def test_positive_means_defective():
    found = agree(MIXED)
    assert found["confusion"] == {"tp": 8, "fn": 2, "fp": 3, "tn": 27}
    assert [found[name]["value"] for name in ("tpr", "tnr", "prevalence")] == [0.8, 0.9, 0.25]
    assert set(found["tpr"]) == {"value", "low", "high", "n", "confidence", "sides"}
    assert (found["n"], found["errors"], found["warnings"]) == (40, 0, [])
    assert found["disagreements"][0] == {"id": "9", "human": "fail", "judge": "pass"}


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=2, max_size=30))
def test_measures_match_scikit_learn(pairs):
    human, judge = np.array(pairs).T
    assume(np.ptp(human) and judge.any())
    found = agree(pd.DataFrame({"human": human, "judge": judge}), fail=1)
    for name, oracle in {
        "tpr": metrics.recall_score,
        "precision": metrics.precision_score,
        "accuracy": metrics.accuracy_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "kappa": metrics.cohen_kappa_score,
    }.items():
        assert found[name]["value"] == pytest.approx(oracle(human, judge), abs=1e-9)
        assert found[name]["low"] <= found[name]["value"] <= found[name]["high"]


@given(
    st.lists(st.tuples(*[st.sampled_from(["1", "2", "3", "", "skip"])] * 3), max_size=8),
    st.sampled_from(["nominal", "ordinal"]),
    st.sampled_from([None, 1, 3]),
)
def test_any_small_table_gives_a_result_or_a_message(cells, scale, fail):
    rows = table(*[(1, *row) for row in cells], columns=("a", "b", "judge"))
    try:
        result = axcal.agree(rows, judge="judge", human=["a", "b"], scale=scale, fail=fail, by="a")
    except axcal.InputError:
        return
    found = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert found["n"] + found["tied"] + found["unlabelled"] == len(rows)
    assert "nan" not in repr(result)


def test_an_error_or_a_wrong_skip_is_wrong_on_either_side():
    rows = table((1, "fail", None), (1, "pass", "Error"), (1, "pass", "skip"), (1, "skip", "skip"))
    found = agree(rows + MIXED)
    assert found["confusion"] == {"tp": 8, "fn": 3, "fp": 5, "tn": 27}
    assert (found["n"], found["errors"], found["accuracy"]["value"]) == (44, 2, 35 / 43)


def test_an_item_without_a_human_label_is_reported():
    found = agree(table((2, "", "pass")) + MIXED)
    assert (found["n"], found["unlabelled"]) == (40, 2)


def test_spellings_of_one_label_are_one_label():
    assert agree(table((1, " Fail ", "FA\u200bIL"), (1, "PASS", "pass")))["accuracy"]["value"] == 1
    assert agree(table((1, "1.0", 1), (1, 0, "0.00")), fail=0.0)["kappa"]["value"] == 1
    assert agree(table((1, True, "TRUE"), (1, False, "false")), fail=False)["tpr"]["value"] == 1


def test_copies_in_one_group_add_no_certainty():
    copies = [row | {"doc": index} for index, row in enumerate(MIXED) for _ in range(10)]
    once, grouped = agree(MIXED), agree(copies, group="doc")
    assert agree(copies)["tpr"]["low"] > 0.7
    assert grouped["tpr"]["low"] == pytest.approx(once["tpr"]["low"], abs=0.02)
    assert agree(copies, id="doc")["tpr"] == grouped["tpr"]
    assert (grouped["groups"], grouped["grouped_by"]) == (40, "doc")


def test_slices_show_where_the_judge_is_blind():
    rows = [row | {"lang": "en"} for row in MIXED] + [{"human": "fail", "judge": "pass"}] * 3
    result = axcal.agree(rows, judge="judge", human="human", by="lang")
    rates = result.to_frame().query("measure == 'tpr' and by == 'lang'")
    assert dict(zip(rates["slice"], rates["value"], strict=True)) == {"en": 0.8, "(blank)": 0}
    assert "lang = (blank)" in repr(result)


def test_three_classes_need_no_polarity():
    rows = table((3, "a", "a"), (2, "b", "c"), (1, "c", "a"), (4, "c", "c"))
    found = agree(rows)
    assert (found["accuracy"]["value"], found["tpr"]["value"]) == (0.7, None)
    assert agree(rows, fail="a", passing=["b", "c"])["confusion"] == {
        "tp": 3,
        "fn": 0,
        "fp": 1,
        "tn": 6,
    }


def test_a_judge_as_good_as_the_raters_passes_the_alt_test_and_a_poor_one_does_not():
    rng = np.random.default_rng(0)
    wrong = rng.random((200, 5)) < [0.1, 0.1, 0.1, 0.1, 0.45]
    rows = pd.DataFrame((rng.random((200, 1)) < 0.5) ^ wrong, columns=[*"abc", "good", "poor"])
    good, poor = (agree(rows, judge=j, human=[*"abc"], fail=True) for j in ("good", "poor"))
    assert (good["alt_test"]["winning_rate"], poor["alt_test"]["winning_rate"]) == (1, 0)
    assert good["humans"]["alpha"]["value"] == pytest.approx(0.64, abs=0.1)
    strict = agree(rows, judge="good", human=[*"abc"], fail=True, min_kappa=0.98)
    assert "too little" in strict["warnings"][0]


def test_a_long_table_gives_what_the_wide_one_does():
    labels = np.random.default_rng(0).choice(["pass", "fail", ""], (80, 4))
    wide = pd.DataFrame(labels, columns=[*"abc", "judge"]).assign(id=range(80))
    long = wide.melt(["id", "judge"], var_name="who", value_name="human")
    assert agree(long, rater="who") | {"notes": []} == agree(wide, human=[*"abc"])


def test_a_long_table_keeps_criteria_apart():
    columns = ("id", "criterion", "rater", "human", "judge")
    rows = table(
        (1, 1, "x", "r", "pass", "pass"), (1, 1, "y", "r", "fail", "pass"), columns=columns
    )
    found = agree(rows, by="criterion")
    assert (found["n"], found["groups"], found["conflicts"]) == (2, 1, [])
    assert [part["accuracy"]["value"] for part in found["slices"]] == [1, 0]


def test_scores_on_a_scale_are_measured_by_distance():
    rng = np.random.default_rng(0)
    human = rng.integers(1, 6, 200)
    judge = np.clip(human + rng.integers(-1, 2, 200), 1, 5)
    result = axcal.agree(
        pd.DataFrame({"h": human, "j": judge}), judge="j", human="h", scale="ordinal", fail=[1, 2]
    )
    found = result.to_dict()
    expected = metrics.cohen_kappa_score(human, judge, weights="quadratic")
    assert found["ordinal"]["weighted_kappa"]["value"] == pytest.approx(expected)
    assert found["roc"]["auc"] == pytest.approx(metrics.roc_auc_score(human <= 2, -judge))
    assert found["tpr"]["value"] == pytest.approx((judge[human <= 2] <= 2).mean())
    assert "The scale tells more than pass/fail" in repr(result)


def test_a_judge_that_uses_two_points_of_a_scale_tells_no_more_than_pass_fail():
    rows = table((5, 1, 1), (5, 2, 1), (5, 4, 5), (5, 5, 5))
    assert agree(rows, scale="ordinal")["ordinal"]["tells_more"] is False


def test_a_missing_score_counts_as_the_farthest_one():
    found = agree(table((2, 1, 1), (1, 5, 5), (1, 5, None)), scale="ordinal", fail=1)
    assert (found["errors"], found["ordinal"]["rmse"], found["roc"]["auc"]) == (1, 2, 0.5)
    assert agree(table((1, 5, None)), scale="ordinal")["ordinal"]["rmse"] > 0


def test_the_consensus_on_a_scale_is_the_median():
    rows = table((1, 1, 2, 5, 2), (1, 1, 2, None, 1), columns=(*"abc", "judge"))
    found = agree(rows, human=[*"abc"], scale="ordinal")
    assert (found["accuracy"]["value"], found["ties"]) == (1, ["2"])


def test_a_threshold_turns_scores_into_verdicts():
    rows = table((3, "fail", 0.1), (1, "fail", 0.5), (1, "pass", 0.3), (3, "pass", 0.9))
    found = agree(rows, threshold=0.5)
    assert found["confusion"] == {"tp": 3, "fn": 1, "fp": 1, "tn": 3}
    assert found["roc"]["auc"] == 15 / 16


def test_a_judge_that_picks_the_first_answer_shown_is_biased():
    rows = table((10, "A", "A", "B"), (10, "B", "A", "B"), columns=("human", "judge", "again"))
    found = agree(rows, swapped="again")["pairwise"]
    assert (found["order_consistency"]["value"], found["position_bias"]["value"]) == (0, 1)
    assert agree(rows, swapped="again", pair=("B", "A"))["pairwise"]["position_bias"]["high"] < 0


@pytest.mark.parametrize(
    ("rows", "options", "words"),
    [
        (MIXED, {"judge": "jugde"}, "did you mean 'judge'"),
        (MIXED, {"human": "judge"}, "column of their own"),
        (MIXED, {"fail": "bad"}, "'bad' is not a label"),
        (MIXED, {"scale": "ordinal"}, "needs numbers"),
        (MIXED, {"scale": "interval"}, "unknown scale"),
        (MIXED, {"epsilon": float("nan")}, "from 0 to 1"),
        (MIXED, {"threshold": 0.5}, "holds no number"),
        (table((2, "", "pass")), {}, "no row has a human label"),
        (table((1, "pass", 0.9), (1, "fail", 0.2)), {}, "--threshold"),
        (table((1, 1, 1), (1, 2, 2), (1, 3, 3)), {"scale": "ordinal", "fail": 2}, "one end"),
        (table((1, 1, 0), (9, 2, 1), (9, 3, 2)), {"scale": "ordinal"}, "recode"),
        (table((1, 1, 20), (1, 3, 50), (1, 5, 95)), {}, "give --scale ordinal"),
        (table((1, 1, 20), (1, 3, 50), (1, 5, 95)), {"threshold": 40}, "name each with --fail"),
        (MIXED, {"judge": ["judge", "other"], "swapped": "x"}, "once for each --judge"),
        (table(*[(1, n, n) for n in range(300)]), {}, "300 different labels"),
        ([MIXED[0] | {"n": n} for n in range(300)], {"by": "n"}, "300 values"),
        ([MIXED[0] | {"doc": "a"}, MIXED[0]], {"group": "doc"}, "row 2: 'doc' is blank"),
    ],
)
def test_bad_input_is_refused_with_its_cause(rows, options, words):
    with pytest.raises(axcal.InputError, match=words):
        agree(rows, **options)


def test_the_command_prints_json_or_a_screen_and_writes_the_disagreements(cli, tmp_path):
    path, output = tmp_path / "verdicts.csv", tmp_path / "differ.csv"
    pd.DataFrame(MIXED).to_csv(path, index=False)
    command = ("agree", path, "--judge", "judge", "--human", "human")
    assert cli(*command, "--json").data == agree(MIXED)
    shown = cli(*command, "-o", output)
    assert shown.exit_code == 0 and len(shown.stdout.splitlines()) <= 24
    assert "defective items caught: 8 of 10" in shown.stdout
    with output.open(encoding="utf-8-sig") as file:
        assert [row["id"] for row in csv.DictReader(file)] == ["9", "10", "11", "12", "13"]
    assert cli(*command, "-o", path).exit_code == 2


def test_a_slip_among_pass_and_fail_is_not_made_a_class():
    with pytest.raises(axcal.InputError, match="correct those cells"):
        agree([*MIXED, {"human": "fial", "judge": "pass"}], fail="fail")


@pytest.mark.parametrize(("bad", "good"), [("fail", "pass"), ("False", "True"), ("0", "1")])
@pytest.mark.parametrize("gap", ["nan", "None", "N/A", "-", "null", "?"])
def test_a_gap_word_is_a_blank_on_either_side(bad, good, gap):
    rows = table((2, bad, bad), (1, bad, gap), (3, good, good), (4, gap, bad))
    found = agree(rows, fail=bad)
    assert found["confusion"] == {"tp": 2, "fn": 1, "fp": 0, "tn": 3}
    assert (found["unlabelled"], found["errors"]) == (4, 1)
    assert f"Read as blank: 5 cells with {gap!r}" in found["notes"][0]


@pytest.mark.parametrize(("bad", "good"), [("major", "none"), ("-", "+"), ("none", "some")])
def test_a_word_that_both_sides_use_as_a_class_is_no_gap(bad, good):
    found = agree(table((2, bad, bad), (3, good, good)), fail=bad)
    assert found["confusion"] == {"tp": 2, "fn": 0, "fp": 0, "tn": 3}


def test_decimal_commas_read_as_points_unless_they_could_mark_thousands():
    points = table((2, "4.5", "4.25"), (2, "1", "0.875"), (1, "2.5", "4"))
    commas = [{key: value.replace(".", ",") for key, value in row.items()} for row in points]
    assert agree(commas, scale="ordinal") == agree(points, scale="ordinal")
    with pytest.raises(axcal.InputError, match="decimals or thousands"):
        agree(table((2, "pass", "1,234"), (2, "fail", "3")), threshold=5)


def test_twin_columns_matter_only_when_they_are_needed(tmp_path):
    path = tmp_path / "twins.csv"
    path.write_text("judge,notes,human,notes,Group,GROUP\npass,a,fail,b,1,1\nfail,,fail,,2,2\n")
    assert agree(path)["n"] == 2
    with pytest.raises(axcal.InputError, match="notes"):
        agree(path, by="notes")


@pytest.mark.parametrize("long", [False, True])
def test_a_disagreement_carries_its_text_and_each_raters_label(long):
    rows = [
        {"id": "a", "response": "At nine.", "judge": "pass", "x": "pass", "y": "pass"},
        {"id": "b", "response": "Never.", "judge": "pass", "x": "fail", "y": "Fail"},
    ]
    if long:
        rows = [
            {key: row[key] for key in ("id", "response", "judge")}
            | {"rater": who, "label": row[who]}
            for row in rows
            for who in "xy"
        ]
    (item,) = axcal.agree(rows, judge="judge", human="label" if long else ["x", "y"]).details
    assert (item.id, item.texts, item.ratings) == (
        "b",
        {"response": "Never."},
        {"x": "fail", "y": "fail"},
    )


@pytest.mark.parametrize(("defects", "warned"), [(0.15, True), (0.5, False)])
def test_the_alt_test_is_doubted_where_a_constant_judge_passes_it(defects, warned):
    rng = np.random.default_rng(0)
    bad = rng.random((600, 1)) < defects
    labels = np.where(bad ^ (rng.random((600, 4)) < 0.15), "fail", "pass")
    found = agree(pd.DataFrame(labels, columns=["judge", *"abc"]), human=[*"abc"])
    assert found["alt_test"]["passed"]
    assert any("always says 'pass' passes it" in text for text in found["warnings"]) == warned


def test_full_width_letters_and_digits_read_as_plain_ones():
    rows = table((2, "\uff50\uff41\uff53\uff53", "\uff10\uff0e\uff19"), (1, "fail", "0.1"))
    assert agree(rows, threshold=0.5)["confusion"] == {"tp": 1, "fn": 0, "fp": 0, "tn": 2}
