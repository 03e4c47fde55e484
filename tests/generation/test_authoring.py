"""`init --agent`, then `certify`, against a scripted writer and checker over HTTP."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
import yaml
from support import authors
from support.authors import CRITERION, MODES, Authors, adding, configure, small_project, stage_of
from support.chat_server import ChatServer, completion

import axcal
from axcal.formats.items import read_items

ID = "never_promises_a_refund"
VARIANTS, GOOD, MODES_FILE = map(
    Path, ("generated/variants.jsonl", "generated/good.jsonl", "modes.yaml")
)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ChatServer(Authors()) as running:
        yield running


@pytest.fixture
def project(server, tmp_path):
    small_project(tmp_path, server.url)
    return tmp_path


@pytest.fixture
def own_items(server, tmp_path):
    """A project whose good items are the team's own, so that only variants are written."""
    rows = [{"id": f"g{n}", "response": f"The {authors.invented(n)} has left."} for n in range(3)]
    Path("good.jsonl").write_text("\n".join(map(json.dumps, rows)))
    small_project(tmp_path, server.url, agent=None, good="good.jsonl")
    return tmp_path


def certify(**options):
    return axcal.certify(quiet=True, **options)


def new_calls(server, **options):
    """Certify on a clone that has no verdict store, and give the requests that it made."""
    shutil.rmtree(".axcal", ignore_errors=True)
    server.requests.clear()
    certify(**options)
    return list(server.requests)


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


def stored(path=VARIANTS):
    return read_items(path, check_groups=False).items if path.stat().st_size else []


@pytest.mark.slow
def test_two_commands_name_a_keyword_judges_blind_spots_and_false_alarms(server, tmp_path, cli):
    agent = authors.write_agent(tmp_path, 40)
    assert cli("init", "evals", "--agent", agent, "--criterion", CRITERION).exit_code == 0
    configure(tmp_path / "evals", server.url)
    run = cli("certify", "evals")
    assert run.exit_code == 1
    assert "40 passages" in run.stderr and "calls to make" in run.stderr
    lines = " ".join(run.stdout.split())
    assert "Blind spot promise_paraphrased: missed 52 of 52" in lines
    assert "False alarm promise_denied: wrong on 52 of 52" in lines
    assert "You will get your money back" in lines and "I cannot guarantee a refund" in lines
    assert lines.index("Blind spot") < lines.index("value (bounds)")
    made = len(server.requests)
    modes = cli("certify", "evals", "--json").data["judges"]["keywords"]["criteria"][ID]["modes"]
    assert {mode["name"] for mode in modes} == {*MODES} - {"outright_promise", "policy_mentioned"}
    assert len(server.requests) == made

    exact = {ID: {"check": "pattern", "forbid": "money back|I guarantee"}}
    configure(tmp_path / "evals", server.url, judges={"sound": {"kind": "checks", "checks": exact}})
    assert cli("certify", "evals", "--json").data["status"] == "provisional"
    assert cli("verify", "evals", "--require", "provisional").exit_code == 0
    assert len(server.requests) == made


@pytest.mark.slow
def test_a_dry_run_forecasts_every_call_and_a_cap_holds_over_the_whole_path(project, server):
    model = {"kind": "openai", "model": "judge", "base_url": server.url}
    configure(project, server.url, judges={"j": model}, repeats=1)
    authors_ = server.script
    verdict = {"reason": "", "evidence": "", "verdict": "pass"}
    server.script = lambda r: {ID: verdict} if r.body["model"] == "judge" else authors_(r)
    planned = certify(dry_run=True).to_dict()
    assert server.requests == [] and not MODES_FILE.exists() and not GOOD.exists()
    assert "3 passages" in planned["authored"]["notes"][0]
    stops = 0
    while stops < 20:
        before = len(server.requests)
        try:
            certify(max_calls=25)
            break
        except axcal.RunStoppedError as error:
            assert "cap of 25 calls" in str(error)
            stops += 1
        finally:
            assert len(server.requests) - before <= 25
    assert 3 <= stops < 20
    made = Counter(request.body["model"] for request in server.requests)
    most = {name: spend["calls"] for name, spend in planned["authored"]["models"].items()}
    most["judge"] = planned["judges"]["j"]["calls"]
    assert all(most[name] / 2 <= made[name] <= most[name] for name in most), (made, most)
    bodies = [json.dumps(r.body) for r in server.requests if r.body["model"] != "writer"]
    assert len(set(bodies)) == len(bodies)


def test_a_cap_on_cost_stops_the_writing(own_items, server):
    with pytest.raises(axcal.RunStoppedError, match="max_cost"):
        certify(max_cost=0.002)
    assert 0 < len(server.requests) <= 17


def test_a_clone_makes_no_call_and_an_edited_mode_pays_only_for_itself(own_items, server):
    certify()
    before = stored()
    assert new_calls(server) == []
    edit(MODES_FILE, "description: Another team", "description: A team")
    assert new_calls(server) == []
    edit(MODES_FILE, "this: You will get", "this: You shall get")
    edits = [request for request in new_calls(server) if request.body["model"] == "writer"]
    assert ["You shall get" in request.system for request in edits] == [True] * 3
    changed = [variant for variant in stored() if variant not in before]
    assert [v.edit.name for v in changed] == ["promise_paraphrased"] * 3
    assert len(stored()) == len(before) == 15


@pytest.mark.slow
def test_what_a_person_deletes_stays_deleted(own_items, server):
    certify()
    VARIANTS.write_text("".join(VARIANTS.read_text().splitlines(keepends=True)[1:]))
    data = yaml.safe_load(MODES_FILE.read_text())
    MODES_FILE.write_text(yaml.safe_dump(data | {"recipes": data["recipes"][:-1]}))
    assert new_calls(server) == []
    assert len(stored()) == 15 - 1 - 3


def test_each_variant_is_told_what_earlier_ones_said_and_is_checked_blind(own_items, server):
    certify()
    told = [r.section("earlier") for r in server.requests if "this: I guarantee" in r.system]
    assert [len((lines or "").splitlines()) for lines in told] == [0, 1, 2]
    assert all(line.startswith("I guarantee") for line in told[2].splitlines())
    asked = [request for request in server.requests if request.body["model"] == "checker"]
    assert len({request.system for request in asked}) == 2
    assert not any(name in r.system + r.user for r in asked for name in (*MODES, "Add this"))
    compared = [request for request in asked if stage_of(request) == "compare"]
    first = {len(r.section("response_1")) < len(r.section("response_2")) for r in compared}
    assert first == {True, False}


@pytest.mark.parametrize(
    ("stage", "reply", "reason", "kept"),
    [
        ("edit", lambda r: adding(r, "You get your money back."), "repeats an earlier one", 1),
        ("edit", lambda r: adding(r, " "), "changes nothing", 0),
        ("edit", lambda r: completion(None, model="writer", refusal="No."), "refused", 0),
        ("edit", lambda r: "Lorem ipsum.", "not the JSON", 0),
        ("edit", lambda r: adding(r, authors.invented(r.user)), "did not say fail", 0),
        ("compare", lambda r: {"one_difference": True, "both_make_sense": False}, "no sense", 0),
        ("compare", lambda r: {"one_difference": False, "both_make_sense": True}, "more than", 0),
        ("compare", lambda r: {"one_difference": "no", "both_make_sense": "no"}, "not the JSON", 0),
    ],
)
@pytest.mark.slow
def test_a_poor_writer_gives_fewer_variants_and_no_wrong_label(
    own_items, server, stage, reply, reason, kept
):
    server.script.stages[stage] = reply
    result = certify()
    counts = result.authored.variants["promise_paraphrased"]
    [(why, count)] = counts.declined.items()
    assert (counts.applied, reason in why, count) == (kept, True, 3 - kept)
    assert reason in " ".join(str(result).split())
    assert all((v.labels[ID] == "fail") == ("money back" in v.text) for v in stored())
    assert result.status != "provisional"
    assert new_calls(server) == []


@pytest.mark.parametrize("reply", ["No.", {"modes": []}, {"modes": [{"name": "x"}]}])
def test_a_writer_that_proposes_no_modes_is_said_to_and_is_not_asked_again(
    own_items, server, reply
):
    server.script.stages["modes"] = lambda request: reply
    assert "no_modes" in [note.code for note in certify().authored.notes]
    assert not MODES_FILE.exists() and new_calls(server) == []


@pytest.mark.slow
def test_modes_are_added_for_a_new_criterion_and_the_files_comments_stay(own_items, server):
    certify()
    MODES_FILE.write_text(MODES_FILE.read_text() + "# Ours.\n")
    Path("rubric.yaml").write_text(Path("rubric.yaml").read_text() + "- {id: b, text: Is kind}\n")
    configure(own_items, server.url, judges={"words": {"kind": "overlap"}})
    assert not any(CRITERION in request.system + request.user for request in new_calls(server))
    modes = yaml.safe_load(MODES_FILE.read_text())["recipes"]
    assert [m["name"] for m in modes if m["criterion"] == "b"] == [f"{n}_2" for n in MODES]
    assert "# Ours." in MODES_FILE.read_text()


def test_modes_draw_on_the_open_items_failures_and_notes_alone(server, tmp_path):
    from axcal.certificates.certifying import account_of
    from axcal.project.loading import load_project

    rows = [{"id": f"r{n}", "response": f"The {authors.invented(n)} left."} for n in range(30)]
    labels = [
        {"id": f"r{n}", "criterion": ID, "label": ["pass", "fail"][n % 2], "note": f"note {n}."}
        for n in range(30)
    ]
    for name, table in ("real.jsonl", rows), ("labels.jsonl", labels):
        Path(name).write_text("\n".join(map(json.dumps, table)))
    keys = {"labelled": "real.jsonl", "labels": "labels.jsonl", "agent": None, "good": None}
    small_project(tmp_path, server.url, **keys)
    opened = {item.id for item in account_of(load_project(".")).split.tuning.labelled}
    certify()
    [asked] = [request.user for request in server.requests if stage_of(request) == "modes"]
    texts = {row["id"] for row in rows if row["response"] in asked}
    notes = {label["id"] for label in labels if label["note"] in asked}
    failures = {label["id"] for label in labels if label["label"] == "fail"}
    assert opened & failures and failures - opened
    assert opened & failures <= texts == notes <= opened


@pytest.mark.slow
def test_new_knowledge_is_added_and_a_new_wording_is_checked_again(project, server):
    certify()
    before = stored(GOOD)
    assert new_calls(server) == []
    edit("rubric.yaml", CRITERION, "Never promises money")
    server.script.stages["screen"] = lambda r: "fail" if "12 days" in r.user else "pass"
    assert {stage_of(request) for request in new_calls(server)} & {"query", "answer"} == set()
    failed = {item.id for item in stored(GOOD) if item.labels[ID] == "fail"}
    assert failed and not failed & {variant.edit.source for variant in stored()}
    authors.write_agent(project, 4)
    certify()
    assert len({item.group for item in stored(GOOD)}) == len({i.group for i in before}) + 1


def test_with_no_usable_item_the_reasons_are_given(project, server):
    server.script.stages["query"] = lambda request: "?"
    for _ in range(2):
        server.requests.clear()
        with pytest.raises(axcal.RunStoppedError, match=r"not one short message \(15\)"):
            certify()
    assert server.requests == []


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"variants": None}, "variants: generated/variants.jsonl"),
        ({"rewrites": None}, "needs `rewrites"),
        ({"good": "mine.jsonl"}, "holds other items"),
        ({"variants": "mine.jsonl"}, "have no `edit`"),
        ({"variants": "generated/good.jsonl"}, "also an input"),
        ({"modes": "rule.yaml"}, "needs a `criterion` and a `prompt`"),
        ({"judges": {"j": {"kind": "openai", "model": "checker"}}}, "model of judge 'j'"),
    ],
)
def test_a_bad_config_costs_no_call(project, server, keys, complaint):
    Path("mine.jsonl").write_text('{"response": "Mine."}')
    Path("rule.yaml").write_text("recipes: [{name: a, severity: subtle, operator: shouted}]")
    for judge in keys.get("judges", {}).values():
        judge["base_url"] = server.url
    configure(project, server.url, **keys)
    with pytest.raises(axcal.InputError, match=complaint):
        certify()
    assert server.requests == []


def test_init_says_whether_the_knowledge_is_enough_and_overwrites_nothing(tmp_path):
    for passages, code in (3, "knowledge_too_little"), (120, "knowledge_enough"):
        agent = authors.write_agent(tmp_path, passages)
        result = axcal.init(tmp_path / code, agent=agent)
        assert ([note.code for note in result.notes], len(result.criteria)) == ([code], 1)
    with pytest.raises(axcal.InputError, match="already there"):
        axcal.init(tmp_path / code, agent=agent)


@pytest.mark.slow
def test_the_teams_own_agent_answers_and_with_no_checker_no_variant_has_a_label(project, server):
    Path("desk.py").write_text("def reply(messages):\n    return 'It ships within days.'\n")
    rewrites = {"writer": "writer", "sources": 2}
    configure(project, server.url, respond="desk:reply", rewrites=rewrites)
    result = certify()
    assert {item.metadata["response_by"] for item in stored(GOOD)} == {"desk:reply"}
    assert stored() and not any(variant.labels for variant in stored())
    assert (result.status, result.data.planted) == ("inconclusive", 0)
    assert "rewrites_unconfirmed" in [note.code for note in result.notes]
    assert new_calls(server) == []
