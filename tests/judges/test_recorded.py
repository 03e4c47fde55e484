import pytest
from support.judging import ask, criteria, make_judge, verdict

from axcal import InputError, Item
from axcal.core.items import Edit
from axcal.judges.base import Call


@pytest.fixture
def recorded(tmp_path):
    def judge(text, **settings):
        (tmp_path / "v.csv").write_bytes(text.encode())
        judge = make_judge(tmp_path, kind="recorded", table="v.csv", **settings)
        judge.identity()
        return judge

    return judge


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("id,criterion,verdict\n007,a,PASS\n007,b,fail\n", {}),
        ("\ufeffID,A,B\r\n007,passed,fail\r\n", {}),
        ("key,x,b\n007,yes,no\n", {"columns": {"id": "key", "a": "x"}, "fail_label": "no"}),
        ("id,a,b\n007,good,bad\n", {"fail_label": "bad", "pass_label": "good"}),
        ("id;a;b\n007;0,8;0,2\n", {"scale": [0, 1], "threshold": 0.5}),
        ("id,criterion,score\n007,a,4\n007,b,1\n", {"scale": [1, 5], "threshold": 3}),
    ],
)
def test_long_and_wide_tables_give_the_same_verdicts(recorded, text, settings):
    answer = ask(recorded(text, **settings), ids="ab", id="007")
    assert [v.outcome for v in answer.verdicts.values()] == ["pass", "fail"]


@pytest.mark.parametrize("id", ["blank", "odd", "broke", "absent"])
def test_a_real_item_without_a_usable_row_is_an_error(recorded, id):
    judge = recorded("id,verdict\nok,pass\nblank,\nodd,maybe\nbroke,error\n")
    assert judge.can_answer(Call(Item(response="", id=id), criteria("a")))
    assert verdict(judge, id=id).outcome == "error"


def test_only_recorded_repeats_and_variants_can_be_asked(recorded):
    judge = recorded("id,repeat,a\nx,10,fail\nx,9,pass\nv,1,fail\n")
    assert [verdict(judge, id="x", repeat=r).outcome for r in (0, 1)] == ["pass", "fail"]
    assert not judge.can_answer(Call(Item(response="", id="x"), criteria("a"), 2))
    assert not judge.deterministic
    edit = Edit(
        source="x", name="", kind="defect", dimension=None, severity=None, before="", after=""
    )
    variants = [Call(Item(response="", id=id, edit=edit), criteria("a")) for id in "vw"]
    assert [judge.can_answer(call) for call in variants] == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,a,b\n1,pass,pass\n1,fail,pass\n", "v.csv line 3: a second, different verdict"),
        ("id,a,b\n1,0,1\n2,1,1\n", "`fail_label`"),
        ("id,a\n1,pass\n", "no verdicts for 'b'"),
        ("id,verdict\n1,pass\n", "which criterion"),
        ("a,b\npass,pass\n", "unknown column 'id'"),
        ("id,a,b\n,pass,pass\n", "line 2: a row with no id"),
    ],
)
def test_an_ambiguous_table_is_refused(recorded, text, message):
    with pytest.raises(InputError, match=message):
        recorded(text).covers(criteria("a", "b"))
