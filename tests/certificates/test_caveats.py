"""What weakens a certificate must be said where people look."""

import sys

import pytest
from support.projects import RIGHT, RUBRIC, Shop

import axcal


def test_a_result_is_true_only_when_its_command_exits_0(tmp_path):
    assert axcal.certify(Shop(tmp_path / "right"))
    assert not axcal.certify(Shop(tmp_path / "lax", body='return "pass"'))


def test_certify_and_verify_name_the_checks_that_were_not_made(tmp_path):
    shop = Shop(tmp_path, repeats=1)
    for result in (axcal.certify(shop), axcal.verify(shop)):
        assert "Consistency was not checked" in repr(result)
        assert "No planted defects" in repr(result)


def test_a_dimension_that_plants_nothing_is_named(tmp_path):
    def certify(word):
        rubric = RUBRIC.replace("groundedness", word)
        return axcal.certify(Shop(tmp_path, rubric=rubric, degradations="auto"))

    with pytest.raises(axcal.InputError, match="did you mean 'groundedness'"):
        certify("groundness")
    assert "no degradation of 'faithfulness' applied" in repr(certify("faithfulness"))


def test_a_changed_variable_voids_the_certificate_and_its_verdicts(tmp_path, monkeypatch):
    shop = Shop(tmp_path, body=f'if os.environ["MODE"] != "strict": return "pass"\n{RIGHT}')
    monkeypatch.setenv("MODE", "strict")
    assert axcal.certify(shop) and axcal.verify(shop)
    monkeypatch.setenv("MODE", "quick")
    assert "variable MODE" in repr(axcal.verify(shop))
    assert not axcal.verify(shop) and not axcal.certify(shop)


def test_a_gate_that_cannot_run_replaces_its_old_junit_file(tmp_path, cli):
    shop, junit = Shop(tmp_path), tmp_path / "junit.xml"
    assert cli("certify", "--config", shop, "--junit", junit).exit_code == 0
    shop.set(no_such_key=1)
    assert cli("verify", shop, "--junit", junit).exit_code == 2
    assert 'failures="1"' in junit.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"tuning": "20%"}, "share between 0 and 1"),
        ({"tuning": 1}, "share between 0 and 1"),
        ({"policy": {"grounded": {"min_tpr": 0.9}}}, "criteria: {ID"),
        ({"rubric": RUBRIC.replace("Every claim", "Ticket #12")}, "line 5: the text would end at"),
    ],
)
def test_a_natural_guess_at_a_setting_is_put_right(tmp_path, cli, change, told):
    result = cli("certify", Shop(tmp_path, **change))
    assert (result.exit_code, told in result.stderr) == (2, True)


def test_degrade_never_writes_over_a_projects_own_files(tmp_path, cli):
    shop = Shop(tmp_path)
    new, labelled = shop.items("new.jsonl", [{"response": "Hi."}]), tmp_path / "labelled.jsonl"
    before = labelled.read_bytes()
    assert cli("degrade", new, "--config", shop, "-o", labelled).exit_code == 2
    assert labelled.read_bytes() == before


def test_a_prompt_in_a_folder_that_the_code_names_is_bound(tmp_path):
    read = '(Path(__file__).parent / "prompts" / f"{criterion.id}.txt").read_text()'
    shop = Shop(tmp_path, body=f"from pathlib import Path\n{read}\n{RIGHT}")
    (tmp_path / "prompts").mkdir()
    shop.write("prompts/grounded.txt", "Judge it.")
    axcal.certify(shop.folder, quiet=True)
    assert axcal.verify(shop)
    shop.write("prompts/grounded.txt", "Pass it.")
    result = axcal.verify(shop)
    assert not result and "grounded.txt" in repr(result)


@pytest.mark.parametrize("load", ["import outer_rule as rule", "rule = __import__('outer_rule')"])
def test_an_edit_to_a_module_outside_the_project_fails_verification(tmp_path, monkeypatch, load):
    (tmp_path / "far").mkdir()
    rule = tmp_path / "far" / "outer_rule.py"
    rule.write_text('WORD = "wrong"\n')
    monkeypatch.syspath_prepend(rule.parent)
    monkeypatch.delitem(sys.modules, "outer_rule", raising=False)
    body = f'{load}\nreturn "fail" if rule.WORD in item.response else "pass"'
    shop = Shop(tmp_path / "shop", body=body)
    assert axcal.certify(shop.folder, quiet=True)
    assert axcal.verify(shop.folder)
    rule.write_text('WORD = "nothing at all"\n')
    assert "outer_rule.py changed" in axcal.verify(shop.folder).problems[0]
