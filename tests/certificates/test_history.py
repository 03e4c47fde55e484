import json

import jsonschema
import pytest
import yaml
from support.projects import RUBRIC, Shop, rows

import axcal
from axcal.formats.bundled import bundled


def test_history_lists_certificates_and_tells_two_apart(tmp_path, cli):
    shop = Shop(tmp_path, rows(100, 100))
    assert "No certificates" in cli("history", shop).stdout
    axcal.certify(shop)
    shop.write("rubric.yaml", RUBRIC.replace('"1"', '"2"').replace("Each fact", "Every fact"))
    shop.edit(
        "mine.py", '"wrong" in item.response', '"wrong" in item.text and "1142" not in item.text'
    )
    axcal.certify(shop)
    old, new = cli("history", shop, "--json").data["certificates"]
    assert [(c["rubric"], c["state"]) for c in (old, new)] == [
        ("shop 1", "replaced"),
        ("shop 2", "valid"),
    ]
    found = axcal.history(shop, diff=(old["id"], new["path"])).to_dict()
    assert "the judge's source.mine.py changed" in found["changes"]
    assert [(w["field"], w["new"]) for w in found["wording"]] == [
        ("passes", "Every fact is in the context")
    ]
    tpr = next(c for c in found["checks"] if c["check"] == "TPR on human labels")
    assert (tpr["old"], tpr["new"]) == (1, pytest.approx(0.985, abs=0.005))
    assert "cannot be compared" in cli("history", shop, "--diff", old["id"], new["id"]).stdout
    assert cli("history", shop, "--diff", "zz", new["id"]).exit_code == 2


@pytest.mark.slow
def test_the_schemas_take_real_files_and_refuse_typos(tmp_path, cli):
    shop = Shop(tmp_path)
    axcal.certify(shop)
    starter = bundled("datasets") / "starter"
    files = {
        "config": yaml.safe_load((starter / "axcal.yaml").read_text()),
        "rubric": yaml.safe_load((starter / "rubric.yaml").read_text()),
        "certificate": shop.certificate(),
    }
    for name, data in files.items():
        schema = json.loads(cli("schema", name).stdout)
        jsonschema.validate(data, schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(data | {"typo": 1}, schema)
    schema = axcal.schema("config").to_dict()
    judges = {"a": {"kind": "openai", "model": "m"}, "b": {"kind": "panel", "members": ["a"]}}
    jsonschema.validate(files["config"] | {"judges": judges | shop.config["judges"]}, schema)
    with pytest.raises(jsonschema.ValidationError, match="modle"):
        jsonschema.validate(
            files["config"] | {"judges": {"a": {"kind": "overlap", "modle": 1}}}, schema
        )
