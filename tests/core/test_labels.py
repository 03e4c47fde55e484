from dataclasses import replace
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from axcal import Item
from axcal.core.labels import Label, applicable, item_hash, latest, truth_of
from axcal.core.messages import Image

ITEM = Item(id="q", response="Opens at nine.", context="It opens at 9.")


def label(truth, rater="r", day=None, **more):
    at = day and datetime(2026, 3, day, tzinfo=UTC)
    return Label(id="q", criterion="g", label=truth, rater=rater, at=at, **more)


def test_what_a_certificate_binds_is_as_released_while_the_new_fields_are_unset():
    assert label("pass", note="why", day=1).bound() == {
        "id": "q",
        "criterion": "g",
        "label": "pass",
        "rater": "r",
        "origin": "human",
        "note": "",
        "wording": "",
        "tuning_only": False,
    }
    assert label("pass", item_hash="response:1").bound() != label("pass").bound()


def test_a_label_on_an_edited_item_is_set_aside_and_named_until_it_is_labelled_again():
    first = label("pass", item_hash=item_hash(ITEM))
    for edited in (replace(ITEM, response="Opens at ten."), replace(ITEM, context="At 10.")):
        kept, notes = applicable([first], [edited])
        assert (kept, truth_of(edited, [first]).labels) == ([], {})
        assert "set aside: q." in notes[0]
        again = label("fail", "other", item_hash=item_hash(edited))
        assert applicable([first, again], [edited]) == ([again], [])


def test_a_label_does_not_outlive_the_image_that_it_was_given_on():
    shown, other = (
        replace(ITEM, images=(Image(sha256=x * 64, media_type="", width=1, height=1, source=b""),))
        for x in "ab"
    )
    first = label("pass", item_hash=item_hash(shown))
    assert (first.fits(shown), first.fits(other)) == (True, False)


def test_spacing_and_fields_that_come_or_go_are_no_edit():
    first = label("pass", item_hash=item_hash(ITEM))
    for change in ({"response": "Opens  at\r\nnine. "}, {"context": None}, {"query": "When?"}):
        assert first.fits(replace(ITEM, **change))


def test_a_change_made_with_the_verdict_in_view_tunes_and_the_first_label_stays_the_evidence():
    change = label("fail", day=2, tuning_only=True, verdict_seen=True, note="nine is not stated")
    labels = latest([label("pass", day=1), label("pass", "other", day=1), change], {})
    assert truth_of(ITEM, labels).labels == {"g": "pass"}
    tuned = truth_of(ITEM, labels, tuning=True)
    assert (tuned.labels, tuned.notes) == ({"g": "fail"}, {"g": "nine is not stated"})
    assert "q (pass to fail by r)" in applicable(labels, [ITEM])[1][0]


def test_people_come_before_a_program_and_a_program_before_a_model():
    cast = [label("skip", origin="model"), label("fail", origin="program"), label("pass")]
    found = [truth_of(ITEM, cast[:n]) for n in (1, 2, 3)]
    assert [(t.origin, t.labels["g"]) for t in found] == [(x.origin, x.label) for x in cast]


def test_an_items_own_label_is_a_vote():
    assert truth_of(replace(ITEM, labels={"g": "pass"}), [label("fail")]).tied == ["g"]


VOTES = st.tuples(
    st.sampled_from(["pass", "fail"]),
    st.sampled_from("ab"),
    st.sampled_from(["", "old", "new"]),
    st.booleans(),
)


@settings(derandomize=True, max_examples=60)
@given(st.lists(VOTES, max_size=8), st.randoms())
def test_neither_order_nor_labels_on_chosen_items_move_the_evidence(votes, random):
    labels = [
        label(truth, rater, day, wording=wording, tuning_only=chosen, verdict_seen=chosen)
        for day, (truth, rater, wording, chosen) in enumerate(votes, 1)
    ]
    blind = [x for x in labels if not x.tuning_only]
    random.shuffle(labels)
    assert truth_of(ITEM, latest(labels, {"g": "new"})) == truth_of(
        ITEM, latest(blind, {"g": "new"})
    )
