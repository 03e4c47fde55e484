import json
import shlex
import subprocess

import pytest
from support.chat_server import ChatServer, completion, verdicts
from support.labelling import data_in, review
from support.projects import RIGHT, RUBRIC, Shop, rows
from support.spot_checks import drawn, filled, forget_spot_checks, release, truth

import axcal
from axcal.formats.tables.reading import read_table, write_table
from axcal.project.loading import load_project
from axcal.project.spot_checks.stored import items_of, read_spot_checks, text_of

SKIPPING = f'if "Sorry" in item.response or "shy" in item.response: return "skip"\n{RIGHT}'


@pytest.fixture(scope="module")
def certified(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"), body=SKIPPING, repeats=1)
    assert axcal.certify(shop, quiet=True).status == "certified"
    return shop


@pytest.fixture
def shop(certified):
    return forget_spot_checks(certified)


def gate(shop, items, mark=0.85, **options):
    result = axcal.grade(items, shop, min_pass_rate=mark, **options)
    return result.exit_code, result.criteria["grounded"]


def by_id(items):
    return [{"id": item["id"], "label": truth(item)} for item in items]


def test_only_labels_pass_a_release_and_they_stay_with_the_project(shop):
    items = release(200)
    code, found = gate(shop, items)
    assert (code, found.gate.basis, found.corrected_pass_rate.value) == (3, "judge", None)
    assert 15 <= found.gate.labels_needed <= 40
    assert [gate(shop, items, judge_only=True)[0], gate(shop, release(100, 100))[0]] == [0, 1]

    sheet = filled(shop, items, size=40)
    code, found = gate(shop, items, labels=sheet)
    assert (code, found.gate.basis, found.correction.size) == (0, "labels", 40)
    assert found.corrected_pass_rate.low == pytest.approx(0.025 ** (1 / 40), abs=0.005)
    assert gate(shop, items, labels=sheet)[0] == gate(shop, items)[0] == 0
    stored = read_spot_checks(load_project(shop))
    assert [(x.place, x.chance) for x in stored] == [(n, 1 / 200) for n in range(40)]
    assert all(text_of(item) == text for text, item in items_of(stored).items())
    assert axcal.verify(shop, require_data=True)


@pytest.mark.parametrize("topic", ["", "Take 40 mg twice a day. "])
def test_a_release_that_pleases_the_judge_is_stopped_by_its_labels(shop, topic):
    items = [i | {"response": topic + i["response"]} for i in release(100, unseen=100)]
    assert gate(shop, items)[0] == 3
    code, found = gate(shop, items, labels=filled(shop, items))
    assert (code, found.pass_rate.value) == (1, 1)
    assert found.corrected_pass_rate.low < 0.5 < found.corrected_pass_rate.high
    assert not axcal.verify(shop)
    forget_spot_checks(shop, ["monitoring"])
    assert gate(shop, items, judge_only=True)[0] == 1


def test_labels_overrule_a_judge_that_fails_good_responses(shop):
    items = release(100, 100)
    assert gate(shop, items, labels=filled(shop, items, rate=lambda row: "pass"))[0] == 0


@pytest.mark.slow
def test_a_model_that_changes_behind_its_name_passes_no_release(tmp_path):
    strict = [True]

    def script(request):
        failed = strict[0] and "wrong" in request.section("response")
        return completion(verdicts(grounded="fail" if failed else "pass"))

    with ChatServer(script) as server:
        hosted = {"kind": "openai", "model": "small", "base_url": server.url}
        shop = Shop(tmp_path, judges={"mine": hosted}, repeats=1)
        assert axcal.certify(shop, quiet=True)
        strict[0], items = False, release(50, 50)
        assert gate(shop, items)[0] == 3
        assert gate(shop, items, labels=filled(shop, items))[0] == 1


def test_a_release_is_known_by_its_content(shop):
    def responses(items):
        return [row["response"] for row in drawn(shop, items, size=20)[1]]

    items = release(150, 50)
    renamed = [item | {"id": f"x{n}", "team": "b"} for n, item in enumerate(reversed(items))]
    write_table(shop.folder / "other.csv", renamed)
    assert responses(items) == responses(shop.folder / "other.csv")
    edited = [items[0] | {"response": "Soon."}, *items[1:]]
    assert len({*responses(items)} & {*responses(edited)}) < 8
    # The sheet was made under the first ids, and holds for the same texts under any.
    assert gate(shop, renamed, 0.4, labels=filled(shop, items))[0] == 0


def test_fixing_the_sampled_failures_does_not_flatter_the_next_release(shop):
    items = release(200, unseen=200)
    sheet = filled(shop, items, size=100)
    assert gate(shop, items, labels=sheet)[0] == 1
    forget_spot_checks(shop, ["monitoring"])  # Those labels also withdrew the certificate.
    seen = {row["id"] for _, row in read_table(sheet)}
    fixed = [
        new if new["id"] in seen else old for old, new in zip(items, release(400), strict=True)
    ]
    code, found = gate(shop, fixed, labels=sheet)
    assert (code, found.correction) == (3, None)

    again = filled(shop, fixed, size=60)
    code, found = gate(shop, fixed, labels=again)
    reused = found.correction.size - 60
    assert (code, 0 < reused < 25, found.correction.passed_over) == (1, True, 0)


@pytest.mark.parametrize("blank", ["", "?", "skip"])
def test_an_item_that_is_passed_over_never_helps(tmp_path, blank):
    rubric = RUBRIC.replace("    skipped: The response states no facts\n", "")
    shop = Shop(tmp_path, rubric=rubric, repeats=1)
    axcal.certify(shop, quiet=True)
    items = release(100, unseen=100)
    sheet = filled(shop, items, size=120, rate=lambda row: truth(row).replace("fail", blank))
    code, found = gate(shop, items, labels=sheet)
    assert (code, found.correction.passed_over > 40) == (3, True)
    assert found.corrected_pass_rate.value < 0.6
    assert all(truth(row) == "fail" for row in drawn(shop, items, size=40)[1])


def test_raters_who_tie_settle_nothing_until_a_third_votes(shop):
    items = release(200)
    rates = {"A": "pass", "B": "fail", "C": "pass"}
    sheets = [filled(shop, items, rater=n, rate=lambda _, n=n: rates[n], size=40) for n in rates]
    code, found = gate(shop, items, labels=sheets[:2])
    assert (code, found.correction.passed_over) == (3, 40)
    assert gate(shop, items, labels=sheets)[0] == 0


@pytest.mark.parametrize("change", [{"origin": "model"}, {"wording": "other"}, {"draw": ""}])
def test_a_label_counts_only_from_a_person_under_todays_wording_and_as_drawn(shop, change):
    items = release(200)
    changed = [row | change for _, row in read_table(filled(shop, items))]
    assert gate(shop, items, labels=changed)[0] == 3


def test_each_criterion_needs_its_own_labels(tmp_path):
    rubric = RUBRIC + "  - {id: polite, text: It is polite, passes: Polite, fails: Rude}\n"
    shop = Shop(tmp_path, rows(40, 40, criteria=("grounded", "polite")), rubric=rubric, repeats=1)
    axcal.certify(shop, quiet=True)
    items = release(200)
    one = filled(shop, items, criteria=["polite"])
    found = axcal.grade(items, shop, min_pass_rate=0.8, labels=one).criteria
    assert [c.gate.result for c in found.values()] == ["undecided", "pass"]
    assert axcal.grade(items, shop, min_pass_rate=0.8, labels=filled(shop, items))


def test_copies_take_one_label_and_count_as_one_group(shop):
    items = [
        i | {"id": f"{n}{i['id']}", "group": f"{n}{i['id']}"} for n in range(40) for i in release(5)
    ]
    sheet = filled(shop, items)
    code, found = gate(shop, items, labels=sheet)
    assert (len(list(read_table(sheet))), code, found.gate.next) == (5, 3, None)
    assert found.corrected_pass_rate.low < 0.5


@pytest.mark.parametrize("in_column", [False, True])
@pytest.mark.parametrize(("step", "vouch"), [(2, False), (2, True), (1, False)])
def test_last_releases_labels_pass_no_bad_release(shop, in_column, step, vouch):
    labels, items = by_id(release(200))[::step], release(100, 100)
    if in_column:
        items[::step] = [item | {"labels": {"grounded": "pass"}} for item in items[::step]]
    code, found = gate(shop, items, labels=None if in_column else labels, random_labels=vouch)
    assert (code, found.corrected_pass_rate.value) == (1, None)


def test_labels_that_axcal_did_not_draw_can_stop_a_release_and_seldom_pass_one(shop):
    good, bad = release(200), release(100, unseen=100)
    assert gate(shop, good, labels=by_id(good)[1:])[0] == 3
    assert gate(shop, good, labels=by_id(good))[0] == 0
    assert gate(shop, good, labels=by_id(good)[::4], random_labels=True)[0] == 0
    assert gate(shop, bad, labels=by_id(bad)[::4])[0] == 1


def test_labels_that_are_known_to_concern_other_text_are_refused(shop, tmp_path):
    old, new = release(200), release(100, unseen=100)
    beside = [{"id": i["id"], "response": i["response"], "label": "pass"} for i in old]
    assert gate(shop, old, labels=beside)[0] == 0
    with pytest.raises(axcal.InputError, match="'i600' was given on another response"):
        gate(shop, new, labels=beside)

    own = Shop(tmp_path, release(40, 40), labels="labels.csv", repeats=1)
    write_table(tmp_path / "labels.csv", by_id(release(40, 40)))
    assert axcal.certify(own, quiet=True)
    with pytest.raises(axcal.InputError, match="another response"):
        gate(own, release(0, unseen=80), 0.3, labels=tmp_path / "labels.csv")


@pytest.mark.parametrize("text", ["Sorry, the service could not answer.", "Hello."])
def test_a_release_that_is_mostly_skipped_is_undecided(shop, text):
    items = release(60) + release(240, start=700, response=text)
    sheet = filled(
        shop, items, size=300, rate=lambda r: "skip" if r["response"] == text else "pass"
    )
    code, found = gate(shop, items, labels=sheet)
    assert (code, "80% of the items were skipped" in found.gate.reason) == (3, True)
    assert gate(shop, items, judge_only=True)[0] == 3


def test_as_many_skips_as_were_certified_are_left_out(tmp_path):
    greetings = release(40, start=200, response="Hello.", labels={"grounded": "skip"})
    body = f'if "Hello" in item.response: return "skip"\n{RIGHT}'
    shop = Shop(tmp_path, rows(40, 40) + greetings, body, repeats=1)
    assert axcal.certify(shop, quiet=True)
    items = release(200) + release(100, start=800, response="Hello.")
    code, found = gate(shop, items, labels=filled(shop, items, size=80))
    assert (code, found.corrected_pass_rate.value) == (0, 1)


def test_the_interval_allows_for_defects_that_the_judge_skips(shop):
    items = release(300, 300)
    items[500:] = [item | {"response": f"{item['response']} A shy one."} for item in items[500:]]
    code, found = gate(shop, items, 0.51, labels=filled(shop, items, size=200))
    assert (code, found.pass_rate.value) == (3, 0.6)
    assert found.corrected_pass_rate.low < 0.5 < found.corrected_pass_rate.high


def test_a_slice_is_corrected_by_its_own_labels(shop):
    items = release(100, team="a") + release(0, unseen=100, start=700, team="b")
    by = axcal.grade(items, shop, labels=filled(shop, items), by="team").by["team"]
    assert [by[team].criteria["grounded"].corrected_pass_rate.value for team in "ab"] == [1, 0]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_verdicts_are_not_written_over_labels(shop, suffix):
    file = shop.folder / f"verdicts.{suffix}"
    for _ in range(2):
        axcal.grade(release(3), shop, output=file)
    write_table(file, [row | {"mine": "fail"} for _, row in read_table(file)])
    with pytest.raises(axcal.InputError, match=r"may hold labels \(mine\)"):
        axcal.grade(release(3), shop, output=file)


def test_a_torn_line_is_dropped_and_a_damaged_one_is_named(shop):
    items = release(200)
    gate(shop, items, labels=filled(shop, items, size=20))
    [file] = (shop.folder / "spot-checks").glob("*.jsonl")
    file.write_bytes(file.read_bytes()[:-40])
    assert gate(shop, items)[1].correction.size == 19
    assert gate(shop, items, labels=filled(shop, items, size=21))[1].correction.size == 40
    for line, words in [("<<<<<<< HEAD", "line 1: not JSON"), ('{"format": 2}', "format")]:
        file.write_text(f"{line}\n{file.read_text()}")
        with pytest.raises(axcal.InputError, match=words):
            gate(shop, items)


@pytest.mark.slow
def test_two_raters_branches_merge_in_git(tmp_path):
    def git(*words):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *who, *words], cwd=tmp_path, check=True, capture_output=True)

    shop, items = Shop(tmp_path, repeats=1), release(200)
    axcal.certify(shop, quiet=True)
    labels = [row for _, row in read_table(filled(shop, items, size=40))]
    git("init", "-b", "start")
    git("commit", "--allow-empty", "-m", "Start")
    for branch, part in (("a", labels[::2]), ("b", labels[1::2])):
        git("checkout", "-b", branch, "start")
        assert gate(shop, items, labels=part)[0] == 3
        git("add", "spot-checks")
        git("commit", "-m", "Label")
    git("merge", "a")
    assert gate(shop, items)[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize(("unseen", "word", "code"), [(0, "passes", 0), (100, "fails", 1)])
def test_review_says_when_the_gate_is_decided(shop, cli, unseen, word, code):
    file = shop.items("new.jsonl", release(200 - unseen, unseen=unseen, team="secret"))
    command = ("grade", file, "--config", shop, "--min-pass-rate", 0.8, "--json")
    step = shlex.split(cli(*command).data["criteria"]["grounded"]["gate"]["next"])
    with review(shop, *step[2:-2]) as served:
        page = data_in(served.page())
        assert "secret" not in json.dumps(page)
        for place, task in enumerate(page["tasks"]):
            answer = served.call("A", place, truth(page["items"][task["item"]]["content"]))[
                "answer"
            ]
            if answer:
                break
        said = served.stop()
    assert (answer, place < 30) == (f"You can stop: the release {word}.", True)
    assert (said["labels"], said["gates"]["grounded"]["basis"]) == (place + 1, "labels")
    assert cli(*command).exit_code == code


def test_the_run_that_brings_a_sheet_shows_no_verdict_on_its_sealed_items(shop):
    items = release(58, unseen=2)
    first = axcal.grade(items, shop, labels=filled(shop, items)).to_frame()
    assert 30 < first.sealed.sum() < 55
    assert first.equals(axcal.grade(items, shop).to_frame())


def test_an_exact_check_passes_no_release_that_it_mostly_skips(tmp_path):
    labelled = [
        item | {"response": item["response"].replace("That is wrong", "It costs 77")}
        for item in rows(40, 40)
    ]
    checks = {"exact": {"kind": "checks", "checks": {"grounded": "figures"}}}
    shop = Shop(tmp_path, labelled, judges=checks)
    assert axcal.certify(shop, quiet=True)
    assert gate(shop, release(60))[0] == 0
    code, found = gate(shop, release(60) + release(240, start=700, response="Sorry, no answer."))
    assert (code, "80% of the items were skipped" in found.gate.reason) == (3, True)


def test_a_file_of_labels_by_id_stays_with_the_responses_that_it_was_first_used_on(shop):
    old, new, file = release(100), release(50, unseen=50), shop.folder / "by-id.csv"
    write_table(file, by_id(old))
    assert gate(shop, old, labels=file)[0] == gate(shop, old, labels=file)[0] == 0
    for vouched in (False, True):
        code, found = gate(shop, new, labels=file, random_labels=vouched)
        assert (code, "responses have changed" in found.gate.reason) == (3, True)
    write_table(file, by_id(new))
    assert gate(shop, new, labels=file)[0] == 1
