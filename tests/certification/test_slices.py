from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import kinds
from support.projects import Shop, rows

import axcal
from axcal.core.policy import Policy
from axcal.core.scales import PASS_FAIL
from axcal.measuring.observations import Observations
from axcal.measuring.slices import slice_names


def shop_blind_on_one_product(folder, **config):
    """The judge catches 1 of the 11 defects in Pay, and all 140 others."""
    items = rows(80, 151)
    for n, item in enumerate(items):
        item |= {"Product": "Pay" if n < 10 or n >= 220 else "Shop", "ticket": f"T-{n}"}
        if n > 220:
            item["response"] = item["response"].replace("wrong", "untrue")
    return Shop(folder, items, repeats=2, **config)


def test_the_worst_slice_is_named_unasked_and_by_gives_each(tmp_path, cli):
    shop = shop_blind_on_one_product(tmp_path)
    result = axcal.certify(shop, quiet=True)
    assert result.status == "certified"
    assert "where Product is Pay: 1 of 11 defective" in result.judges["mine"].warnings[0]
    found = cli("certify", shop, "--by", "product", "--json").data["judges"]["mine"]
    assert [
        (x["value"], x["tpr"]["value"], x["tpr"]["n"], x["tnr"]["n"])
        for x in found["criteria"]["grounded"]["slices"]
    ] == [("Pay", 1 / 11, 11, 10), ("Shop", 1, 140, 70)]
    assert found["criteria"]["grounded"]["attempt"]["number"] == 1


def test_a_slice_of_the_policy_is_a_veto_and_its_column_is_bound(tmp_path):
    shop = shop_blind_on_one_product(tmp_path, policy={"slices": ["product"]})
    result = axcal.certify(shop, quiet=True)
    assert result.status == "rejected"
    reason = result.judges["mine"].criteria["grounded"].reasons[0]
    assert reason.startswith("TPR where product is Pay: 0.09 (1 of 11")
    body = 'return "fail" if "That is" in item.response else "pass"'
    shop.set(judges={"mine": shop.judge("better", body)})
    assert axcal.certify(shop, quiet=True).status == "certified"
    shop.edit("labelled.jsonl", "T-1", "T-one")
    assert axcal.verify(shop)
    shop.edit("labelled.jsonl", "Pay", "Shop")
    assert not axcal.verify(shop)


@pytest.mark.parametrize(
    ("column", "message"), [("ticket", "no 5 items share"), ("produkt", "did you mean 'Product'")]
)
def test_a_column_that_cannot_slice_is_refused_with_no_call(tmp_path, column, message):
    shop = shop_blind_on_one_product(tmp_path)
    with pytest.raises(axcal.InputError, match=f"--by: .*{message}"):
        axcal.certify(shop, by=column)
    shop.set(policy={"slices": column})
    with pytest.raises(axcal.InputError, match=f"line .*{message}"):
        axcal.certify(shop)
    assert not shop.seen()


def test_a_policy_without_slices_binds_what_it_did():
    assert "slices" not in Policy().of("c").bound() | Policy(slices=[]).of("c").bound()
    assert Policy(slices=["b", "a", "b"]).of("c").bound()["slices"] == ["a", "b"]


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.sampled_from("aaaabbbcdef"), st.booleans(), st.booleans()), min_size=30)
)
def test_no_slice_has_fewer_sealed_items_than_five_or_than_the_total(items):
    cells, bad, sealed = map(np.array, zip(*items, strict=True))
    codes = bad.astype(int)
    table = Observations.of_real_items(PASS_FAIL, codes, codes, np.arange(len(items)))
    names = np.array(slice_names(table, cells.tolist(), sealed))
    assert "" not in names
    for side in (bad & sealed, ~bad & sealed):
        assert all(n >= min(5, side.sum()) for n in Counter(names[side]).values())


@pytest.mark.parametrize("kind", ["scale", "classes"])
def test_a_criterion_with_no_failing_label_is_sliced_by_accuracy(tmp_path, kind):
    items = [kinds.row(kind, n) | {"desk": "north" if n < 30 else "south"} for n in range(70)]
    shop = kinds.shop(tmp_path, kind, items=items, policy={"slices": ["desk"]})
    judge = axcal.certify(shop, quiet=True).judges["mine"]
    [found] = judge.criteria.values()
    assert [(x.value, x.accuracy.n) for x in found.slices] == [("north", 30), ("south", 40)]
    assert "accuracy where desk is south" in [check.title for check in judge.checks]
