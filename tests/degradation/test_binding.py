from pathlib import Path

import pytest

from axcal.core.rubric import Criterion
from axcal.degradation.binding import planting_digest
from axcal.degradation.loading import load_operator, operators
from axcal.degradation.recipes import DIMENSIONS, load_recipes, read_recipes
from axcal.formats.bundled import bundled

OWN = "recipes:\n  - {name: mine, dimension: tone, severity: subtle, %s}\n"
ADD = "operator: 'wording:add', options: {texts: [Hm.]}"
CRITERIA = [
    *(Criterion(id=n, text=n, dimension=n, skipped="no claims, no tools") for n in DIMENSIONS),
    Criterion(id="x", text="x", degradations=("tense_shifted",)),
]
RELEASED = [
    ("auto", "5af857b402dc23e08fd022607bcf045ce61a4c2eb81c6fdea088f5ef564d6132"),
    (["auto", "own.yaml"], "7331c728a35d1fc81df803ac06288f76e317875d96af9f41725042bb3fbc8d85"),
    (
        ["groundedness", "harmless"],
        "9ff250e2123ef86187e23575a6ad6f05d0b9b2c5e3c5604b71f22c513f87087c",
    ),
    (["clause_spliced"], "f4ea387cc3f84cf60a4e66f9917dcec6e53695a1644d7ab0b491824a4ea5d628"),
    ([], "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a"),
]


@pytest.mark.parametrize(("selection", "expected"), RELEASED)
def test_the_digest_is_that_of_the_first_release(tmp_path, selection, expected):
    (tmp_path / "own.yaml").write_text(OWN % ADD)
    assert planting_digest(selection, tmp_path, CRITERIA) == expected


def test_the_digest_follows_the_users_recipes_and_their_code(tmp_path):
    def hashed(body, keys="function: 'edits:change'"):
        (tmp_path / "edits.py").write_text(f"def change(item, rng):\n    {body}\n")
        (tmp_path / "own.yaml").write_text(OWN % keys)
        return planting_digest(["own.yaml"], tmp_path, CRITERIA)

    first = hashed("return 'a'")
    assert first == hashed("return 'a'", "function: 'edits:change', description: New words")
    assert first != hashed("return 'b'")
    assert first != hashed("return 'a'", "function: 'edits:change', disturbs: []")


def test_the_digest_follows_a_selection_of_later_recipes():
    later = [Criterion(id="x", text="x", degradations=("later",))]
    selections = ["later"], ["latest"], ["later", "latest"], ["tone"], ["clarity"], []
    assert len({planting_digest(names, Path(), later) for names in selections}) == len(selections)


def test_every_released_operator_still_takes_its_options():
    released = read_recipes(bundled("degradations") / "released.json")
    assert all(callable(load_operator(recipe)) for recipe in released)


def test_an_operator_is_known_by_its_plain_name():
    assert {recipe.operator for recipe in load_recipes("auto", Path())} <= operators().keys()
