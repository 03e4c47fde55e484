"""Label data as teams really have it. The corrected rates are in stats/test_corrected.py."""

import pytest

import axcal


@pytest.fixture
def agree(tmp_path):
    def run(text, **options):
        path = tmp_path / "labels.csv"
        path.write_bytes(text.encode())
        return axcal.agree(path, **{"judge": "judge", "human": "human"} | options).to_dict()

    return run


def test_a_byte_order_mark_and_crlf_change_nothing(agree):
    clean = "human,judge\npass,pass\nfail,pass\nfail,fail\n"
    assert agree("\ufeff" + clean.replace("\n", "\r\n")) == agree(clean)


def test_ids_keep_their_zeros(agree):
    found = agree("id,human,judge\n007,fail,pass\n7,pass,fail\n")
    assert [row["id"] for row in found["disagreements"]] == ["007", "7"]
    assert found["groups"] == 2


def test_an_id_given_as_a_number_and_as_text_is_named_with_its_rows():
    rows = [{"id": id, "human": "fail", "judge": "fail"} for id in (7, 8, "7")]
    found = axcal.agree(rows, judge="judge", human="human").to_dict()
    assert found["groups"] == 2 and "'7' on rows 1, 3" in found["notes"][0]


def test_one_raters_conflict_is_named_and_the_item_counts_once(agree):
    found = agree("id,rater,human,judge\nq1,r1,pass,fail\nq1,r1,fail,fail\nq1,r2,fail,fail\n")
    assert found["conflicts"] == [{"id": "q1", "rater": "r1"}]
    assert (found["n"], found["confusion"]["tp"]) == (1, 1)
    assert any("r1 on q1" in warning for warning in found["warnings"])


def test_two_verdicts_on_one_item_are_an_error(agree):
    found = agree("id,rater,human,judge\nq1,r1,fail,fail\nq1,r2,fail,pass\n")
    assert (found["errors"], found["conflicts"]) == (1, [{"id": "q1", "rater": "judge"}])


def test_a_gap_is_allowed_for_and_a_tie_is_listed(agree):
    text = "id,a,b,c,judge\nq1,pass,pass,pass,pass\nq2,fail,,fail,fail\nq3,pass,fail,,pass\n"
    found = agree(text, human=["a", "b", "c"])
    assert (found["n"], found["ties"], found["accuracy"]["value"]) == (2, ["q3"], 1)
    assert found["humans"]["alpha"]["value"] == pytest.approx(0.5)
    assert found["alt_test"]["winning_rate"] is None and "30" in found["alt_test"]["reason"]


@pytest.mark.parametrize(("bad", "good"), [("0", "1"), ("no", "yes"), ("false", "true")])
def test_polarity_is_asked_for_and_an_inverted_judge_is_noticed(agree, bad, good):
    text = "human,judge\n" + f"{bad},{good}\n{good},{bad}\n" * 5 + f"{good},{good}\n"
    with pytest.raises(axcal.InputError, match="which one means fail"):
        agree(text)
    assert "inverted" in agree(text, fail=bad)["warnings"][0]


@pytest.mark.parametrize("fail", [None, 0, 1])
@pytest.mark.parametrize("common", [1, 50])
def test_two_sets_of_labels_are_refused_showing_both(agree, fail, common):
    with pytest.raises(axcal.InputError, match=r"judge uses \{0, 1\} and the people use \{1, 2\}"):
        agree("human,judge\n1,0\n" + "2,1\n" * common, fail=fail)


def test_a_stray_label_is_only_wrong_and_is_listed(agree):
    found = agree("human,judge\n1,1\n2,2\n2,maybe\n", fail=1)
    assert found["confusion"] == {"tp": 1, "fn": 0, "fp": 1, "tn": 1}
    assert found["stray_labels"] == {"maybe": 1}
    assert "'maybe' (1)" in found["warnings"][0]


def test_when_everything_passes_kappa_and_tpr_are_undefined(agree):
    found = agree("human,judge\n" + "pass,pass\n" * 6)
    for name in ("kappa", "tpr"):
        assert found[name]["value"] is None and found[name]["reason"]
    assert found["warnings"][0].startswith("Inconclusive")


def test_high_accuracy_does_not_hide_that_nothing_was_caught(agree):
    found = agree("human,judge\n" + "pass,pass\n" * 18 + "pass,fail\nfail,pass\n")
    assert found["accuracy"]["value"] == 0.9
    assert found["kappa"]["value"] == pytest.approx(-0.053, abs=5e-4)
    assert (found["tpr"]["value"], found["tpr"]["n"], found["warnings"]) == (0, 1, [])


THIRD = "judge,human\n" + "bad,bad\ngood,good\n" * 3 + "bad,dropped\nbad,dropped\ngood,unclear\n"


def test_a_third_label_is_not_taken_as_good(agree):
    with pytest.raises(axcal.InputError, match=r"\{dropped, unclear\}.*--ignore dropped"):
        agree(THIRD, fail="bad")
    with pytest.raises(axcal.InputError, match=r"also used \{unclear\}"):
        agree(THIRD, fail=["bad", "dropped"], passing="good")
    found = agree(THIRD, fail="bad", ignore=["Dropped", "unclear"])
    assert (found["n"], found["tnr"]["n"], found["kappa"]["value"]) == (6, 3, 1)
    found = agree(THIRD, fail="bad", passing=["good", "unclear"], ignore="dropped")
    assert found["confusion"] == {"tp": 3, "fn": 0, "fp": 0, "tn": 4}


def test_classes_that_both_sides_use_pass_and_are_named(agree):
    found = agree("judge,human\nmajor,major\nminor,minor\nfine,minor\nfine,fine\n", fail="major")
    assert found["confusion"] == {"tp": 1, "fn": 0, "fp": 0, "tn": 3}
    assert "'fine', 'minor'" in found["warnings"][0]


def test_a_judge_gains_nothing_by_a_label_that_is_ignored(agree):
    found = agree(THIRD + "unclear,good\n", fail="bad", ignore=["dropped", "unclear"])
    assert (found["errors"], found["confusion"]["fp"]) == (1, 1)


@pytest.mark.parametrize("fail", ["no", "N", 0, False])
@pytest.mark.parametrize(
    "rows",
    [
        "no,no no,no yes,N yes,n yes,yes yes,yes yes,Y yes.,yes",
        "False,0 FALSE,0 True,0 True,0.0 True,1 True,1 true,1 True,1",
    ],
)
def test_all_ways_to_write_yes_or_no_are_one_label(agree, rows, fail):
    found = agree("\n".join(["judge,human", *rows.split()]), fail=fail)
    assert found["confusion"] == {"tp": 2, "fn": 2, "fp": 0, "tn": 4}
    assert (found["kappa"]["value"], found["warnings"]) == (0.5, [])


def test_among_other_numbers_one_is_not_yes(agree):
    assert agree("judge,human\nyes,1\n1,1\n2,2\n3,3\n")["stray_labels"] == {"yes": 1}
    found = agree("judge,human\n1,yes\n0,N\n0.2,no\n", fail="no", threshold=0.5)
    assert (found["errors"], found["accuracy"]["value"]) == (0, 1)
