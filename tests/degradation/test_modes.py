import asyncio
import json

from hypothesis import example, given, settings
from hypothesis import strategies as st

from axcal.core.rubric import Criterion
from axcal.degradation.modes import ModeRequest, read_modes, save_modes, with_free_names
from axcal.models.base import Reply

TEXT = st.text(st.characters(), max_size=12)
ENTRY = st.fixed_dictionaries(
    {
        "name": TEXT,
        "description": TEXT,
        "instruction": TEXT,
        "verdict": st.sampled_from(["fail", "Fail", "pass"]),
        "severity": st.sampled_from(["subtle", "Blatant"]),
    }
)
SOUND = {"name": "a", "instruction": "Do: it # now", "verdict": "fail", "severity": "subtle"}


def proposed(entries):
    async def ask(model, prompt, draw):
        return Reply(text=json.dumps({"modes": entries}))

    request = ModeRequest(Criterion(id="polite", text="It is polite"), [])
    return with_free_names(asyncio.run(request.propose(None, ask)), ["a"])


@settings(max_examples=30, derandomize=True, deadline=None)
@given(entries=st.lists(ENTRY, max_size=3))
@example(entries=[SOUND | {"name": "x²"}])
@example(entries=[SOUND | {"name": "no", "instruction": "\ud800 \x1b[2J", "description": "null"}])
def test_whatever_a_writer_proposes_reads_back_as_it_was_kept(tmp_path_factory, entries):
    path = tmp_path_factory.mktemp("modes") / "modes.yaml"
    first, later = with_free_names(proposed([SOUND]), ["a"]), proposed(entries)
    later = with_free_names(later, [mode.name for mode in first])
    for modes in filter(None, (later, first)):
        save_modes(path, modes)
    assert [m.model_dump() for m in read_modes(path, ["a"])] == [
        m.model_dump() for m in later + first
    ]


def test_repeats_are_dropped_and_near_misses_alone_are_no_modes():
    assert [mode.name for mode in proposed([SOUND, SOUND])] == ["a_2"]
    assert proposed([SOUND | {"verdict": "pass"}]) == []
    assert len(proposed([SOUND | {"instruction": f"Way {n}"} for n in range(50)])) == 7
