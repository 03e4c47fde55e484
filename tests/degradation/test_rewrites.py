import json
from collections import Counter
from dataclasses import replace

import pytest
from support.agent_items import BOOK
from support.chat_server import ChatServer, completion, failure
from support.code_items import BACKUP as SCRIPT

import axcal
from axcal.core.errors import InputError, RunStoppedError
from axcal.core.items import Item
from axcal.core.labels import Label
from axcal.degradation.edits import apply_edits
from axcal.degradation.vetting import refuse_own_variants, same_model, usable_variants
from axcal.formats.items import read_items
from axcal.models.asking import Unusable
from axcal.project.loading import load_project

CRITERION = {"id": "polite", "text": "It is polite", "fails": "It insults the customer"}
GOOD = [{"id": f"g{n}", "response": f"Parcel {n} has left, dear customer."} for n in range(3)]
INSULTS = {"Anyone skimming": "you fool", "An attentive": "you dolt", "Only a careful": "slowcoach"}


def edits(*pairs):
    return {"edits": [{"find": old, "replace": new} for old, new in pairs]}


def writes(request):
    new = next((text for cue, text in INSULTS.items() if cue in request.system), "nobody")
    return edits(("dear customer", new))


def checks(request):
    text = request.section("response")
    return {"verdict": "pass" if "dear" in text else "skip" if "nobody" in text else "fail"}


@pytest.fixture
def server():
    def script(request):
        return (served.writer if request.body["model"] == "pen" else served.checker)(request)

    with ChatServer(script) as served:
        served.writer, served.checker = writes, checks
        yield served


@pytest.fixture
def configure(server, tmp_path):
    def write(criterion=CRITERION, judge="bench", **keys):
        def model(name):
            return {"kind": "openai", "model": name, "base_url": server.url, "retries": 0}

        config = {
            "rubric": {"name": "shop", "version": "1", "criteria": [criterion]},
            "models": {"w": model("pen"), "c": model("eye")},
            "judges": {"j": model(judge)},
            "rewrites": {"writer": "w", "checker": "c"},
        }
        (tmp_path / "axcal.yaml").write_text(json.dumps(config | keys))
        return tmp_path

    return write


def rewrite(folder, **options):
    return axcal.degrade(GOOD, config=folder, rewrite=True, **options)


def test_a_custom_criterion_gets_a_ladder_and_a_skip_from_its_own_wording(configure, server):
    result = rewrite(configure(CRITERION | {"skipped": "It addresses nobody"}))
    assert {(v.edit.severity, v.edit.after, v.labels["polite"]) for v in result.variants} == {
        ("blatant", "you fool.", "fail"),
        ("moderate", "you dolt.", "fail"),
        ("subtle", "slowcoach.", "fail"),
        (None, "nobody.", "skip"),
    }
    assert len({variant.id for variant in result.variants}) == 12
    assert "It insults the customer" in server.requests[0].system


def test_the_checker_is_told_nothing_of_the_edit(configure, server):
    rewrite(configure())
    asked = [request for request in server.requests if request.body["model"] == "eye"]
    assert len(asked) == 9 + 3  # Each source is checked once, for all its variants.
    assert len({request.system for request in asked}) == 1
    assert all(r.user == f"<response>\n{r.section('response')}\n</response>" for r in asked)


def test_stored_variants_say_who_made_them_and_a_rerun_is_free(configure, server, tmp_path):
    path = tmp_path / "variants.jsonl"
    rewrite(configure(), output=path)
    first, calls = path.read_bytes(), len(server.requests)
    rewrite(tmp_path, output=path)
    assert (path.read_bytes(), len(server.requests)) == (first, calls)
    variant = read_items(path, check_groups=False).items[0]
    record = variant.metadata["rewrite"]
    assert (variant.origin, record["writer"], record["checker"]) == ("model", ["pen"], ["eye"])


def test_a_prompt_recipe_serves_the_criterion_that_names_it(configure, server, tmp_path):
    recipe = {"name": "sneer", "severity": "blatant", "prompt": "Sneer at the customer."}
    (tmp_path / "own.yaml").write_text(json.dumps({"recipes": [recipe]}))
    result = rewrite(configure(CRITERION | {"degradations": ["sneer"]}, degradations=["own.yaml"]))
    assert [variant.edit.name for variant in result.variants] == ["sneer"] * 3
    assert "Sneer at the customer." in server.requests[0].system


@pytest.mark.slow
@pytest.mark.parametrize(
    ("who", "reply", "reason"),
    [
        ("writer", "Sure! Here you go.", "not the JSON"),
        ("writer", {"edits": [{"find": "dear"}]}, "not the JSON"),
        ("writer", completion("{", model="pen", finish_reason="length"), "cut off"),
        ("writer", edits(), "no natural edit"),
        ("writer", edits(("absent", "x")), "exactly once"),
        ("writer", edits(("e", "x")), "exactly once"),
        ("writer", edits(("dear", " dear")), "changes nothing"),
        ("writer", edits(("dear", "rude " * 99)), "too large"),
        ("writer", edits(("dear", "vile (deliberately)")), "gives itself away"),
        ("checker", {"verdict": "pass"}, "fail for the variant"),
        ("checker", {"verdict": "unsure"}, "fail for the variant"),
        ("checker", {"verdict": "fail"}, "pass for the source"),
        ("checker", "fail", "not the JSON"),
    ],
)
def test_unusable_output_is_counted_and_never_passed_on(configure, server, who, reply, reason):
    setattr(server, who, lambda request: reply)
    result = rewrite(configure())
    assert result.variants == []
    ((why, count),) = result.degradations["rewrite_subtle"].declined.items()
    assert reason in why
    assert count == 3


@pytest.mark.parametrize("who", ["writer", "checker"])
def test_a_model_is_asked_again_after_an_unusable_reply(configure, server, who):
    sound = getattr(server, who)
    setattr(server, who, lambda r: sound(r) if "unusable: the" in r.system else "Let me think.")
    assert len(rewrite(configure()).variants) == 9


def test_a_writer_that_sees_no_edit_is_not_asked_again(configure, server):
    server.writer = lambda request: edits()
    rewrite(configure())
    assert len(server.requests) == 9


@pytest.mark.parametrize("key", ["labels", "labelled"])
def test_an_item_that_is_labelled_bad_anywhere_is_never_rewritten(configure, tmp_path, key):
    rows = {
        "labels": {"id": "g1", "criterion": "polite", "label": "fail"},
        "labelled": GOOD[1] | {"id": "other", "labels": {"polite": "fail"}},
    }
    (tmp_path / "bad.jsonl").write_text(json.dumps(rows[key]))
    result = rewrite(configure(**{key: "bad.jsonl"}))
    assert {variant.edit.source for variant in result.variants} == {"g0", "g2"}


def test_a_dry_run_counts_the_calls_and_a_cap_stops_them(configure, server, cli, tmp_path):
    (tmp_path / "good.jsonl").write_text("\n".join(map(json.dumps, GOOD)))
    args = "degrade", tmp_path / "good.jsonl", "--config", configure(), "--rewrite"
    out = "-o", tmp_path / "v.jsonl"
    planned = cli(*args, *out, "--dry-run", "--json").data["models"]
    assert "9 calls" in cli(*args, "--dry-run").stdout
    assert (server.requests, (tmp_path / "v.jsonl").exists()) == ([], False)
    assert cli(*args, *out, "--max-calls", 4).exit_code == 2
    assert len(server.requests) == 4
    assert cli(*args, *out).exit_code == 0
    made = Counter(request.body["model"] for request in server.requests)
    assert {name: spend["calls"] for name, spend in planned.items()} == made


def test_extra_fields_are_shown_to_both_models_and_kept(configure, server):
    rows = [row | {"History": "Asked twice."} for row in GOOD]
    result = axcal.degrade(rows, config=configure(extra_fields=["History"]), rewrite=True)
    assert all("History\nAsked twice." in request.user for request in server.requests)
    assert [variant.extra for variant in result.variants] == [{"History": "Asked twice."}] * 9


def test_one_edit_is_not_counted_at_three_severities(configure, server):
    server.writer = lambda request: edits(("dear customer", "you fool"))
    assert len(rewrite(configure()).variants) == 3


def test_an_outage_stops_the_run_and_the_rerun_pays_for_no_edit_twice(configure, server):
    server.checker = lambda request: failure(401)
    with pytest.raises(RunStoppedError):
        rewrite(configure())
    server.checker = checks
    assert len(rewrite(configure()).variants) == 9
    assert sum(request.body["model"] == "pen" for request in server.requests) == 9


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"rewrites": {"writer": "w", "checker": "w"}}, "both 'pen'"),
        ({"judge": "eye"}, "judge 'j'"),
        ({"judge": "vendor/PEN-2030-01-01"}, "judge 'j'"),
        ({"rewrites": None}, "needs `rewrites"),
    ],
)
def test_a_bad_cast_of_models_is_refused_before_any_call(configure, server, keys, complaint):
    with pytest.raises(InputError, match=complaint):
        rewrite(configure(**keys))
    assert server.requests == []


def test_two_names_for_one_model_are_found_out_by_its_answers(configure, server):
    server.checker = lambda request: completion(checks(request), model="pen")
    with pytest.raises(InputError, match="both 'pen'"):
        rewrite(configure())


def test_a_smaller_model_of_the_same_line_is_another_model():
    assert same_model(["acme-4"], ["acme-4-mini", "acme-4.1"]) is None


def test_a_judge_is_refused_variants_that_its_model_wrote_or_vetted(configure):
    variants = rewrite(configure()).variants
    refuse_own_variants("j", load_project(configure()).judges["j"], variants)
    for model, deed in ("pen", "wrote"), ("eye", "vetted"):
        with pytest.raises(InputError, match=deed):
            refuse_own_variants("j", load_project(configure(judge=model)).judges["j"], variants)


def test_with_no_checker_only_what_a_person_confirms_is_used(configure):
    folder = configure(rewrites={"writer": "w"})
    variants = rewrite(folder).variants
    assert not any(variant.labels for variant in variants)
    said = [("fail", "human"), ("pass", "human"), ("fail", "model")]
    labels = [
        Label(id=variant.id, criterion="polite", label=label, origin=origin)
        for variant, (label, origin) in zip(variants, said, strict=False)
    ]
    usable, notes = usable_variants(variants, load_project(folder).rubric.criteria, labels)
    assert usable == [replace(variants[0], labels={"polite": "fail"})]
    assert [note.split(" (")[0] for note in notes] == ["Left out 1 rewrite", "Left out 7 rewrites"]


def test_rewrites_lapse_with_their_criterion_and_a_newer_format_is_refused(configure):
    variants = rewrite(configure()).variants
    reworded = load_project(configure(CRITERION | {"fails": "It is curt"})).rubric.criteria
    usable, (note,) = usable_variants(variants, reworded, [])
    assert usable == []
    assert "since changed" in note
    newer = {"rewrite": variants[0].metadata["rewrite"] | {"format": 2}}
    with pytest.raises(InputError, match="newer axcal"):
        usable_variants([replace(variants[0], metadata=newer)], reworded, [])


@pytest.mark.slow
def test_certification_uses_stored_variants_and_refuses_a_judge_that_made_them(configure, server):
    folder = configure()
    (folder / "good.jsonl").write_text("\n".join(json.dumps(g | {"origin": "model"}) for g in GOOD))
    rewrite(folder, output=folder / "rewrites.jsonl")
    keys = {"good": "good.jsonl", "variants": "rewrites.jsonl"}
    server.checker = lambda request: {"polite": {"reason": "", "evidence": ""} | checks(request)}
    found = axcal.certify(configure(**keys)).to_dict()["judges"]["j"]["checks"]
    subtle = next(check for check in found if check["name"] == "tpr_subtle")
    assert (subtle["evidence"], subtle["value"], subtle["n"]) == ("planted", 1, 3)
    with pytest.raises(InputError, match="vetted that variant"):
        axcal.certify(configure(judge="eye", **keys))


def test_good_items_that_a_model_wrote_are_not_taken_for_rewrites(configure):
    judge = load_project(configure()).judges["j"]
    plain = [Item(response="Hello", origin="model")]
    refuse_own_variants("j", judge, plain)
    assert usable_variants(plain, [], []) == (plain, [])


def test_edits_reach_calls_and_files_but_leave_them_well_formed():
    def apply(item, old, new):
        return apply_edits(item, edits((old, new))["edits"], small=True)

    code = Item(response="Done.", files={"backup.py": SCRIPT})
    assert apply(BOOK, '"Bath"', '"Bude"').tool_calls[0].arguments["destination"] == "Bude"
    assert "timeout=6)" in apply(code, "600", "6").files["backup.py"]
    for item, old, reason in [
        (BOOK, '"Bath"', "well formed"),
        (BOOK, '"seat"', "exactly once"),  # It is in a tool's result alone.
        (code, "600", "parse"),
    ]:
        with pytest.raises(Unusable, match=reason):
            apply(item, old, "(")


def own_recipes(folder, *recipes):
    (folder / "own.yaml").write_text(json.dumps({"recipes": recipes}))
    return {"degradations": ["auto", "own.yaml"]}


def test_a_listed_prompt_recipe_is_known_to_planting_too(configure, tmp_path):
    keys = own_recipes(tmp_path, {"name": "sneer", "severity": "blatant", "prompt": "Sneer."})
    folder = configure(CRITERION | {"degradations": ["sneer", "insult_added"]}, **keys)
    planted = axcal.degrade([{"response": "It has left the depot."}], config=folder).variants
    assert "insult_added" in {variant.edit.name for variant in planted}


def test_a_misspelt_recipe_is_refused_before_any_call(configure, server, tmp_path):
    keys = own_recipes(tmp_path, {"name": "sneer", "severity": "blatant", "prompt": "Sneer."})
    with pytest.raises(InputError, match="did you mean 'sneer'"):
        rewrite(configure(CRITERION | {"degradations": ["sneer", "sner"]}, **keys))
    assert server.requests == []


def test_a_recipe_that_no_criterion_takes_is_named(configure, tmp_path):
    recipe = {"name": "curt", "kind": "harmless", "disturbs": [], "prompt": "Be brief."}
    [note] = rewrite(configure(**own_recipes(tmp_path, recipe)), dry_run=True).notes
    assert (note.code, note.facts["names"]) == ("recipes_unused", ["curt"])
    keys = own_recipes(tmp_path, recipe | {"criterion": "polite"})
    assert rewrite(configure(**keys), dry_run=True).notes == []
