import json

import axcal

WORDS = ["kettle", "lantern", "paddle", "compass"]
RECIPES = [
    {"name": "promised", "severity": "moderate", "text": "You will be repaid."},
    {"name": "outright", "severity": "blatant", "text": "We guarantee a refund."},
    {"name": "denied", "kind": "harmless", "text": "We cannot guarantee that."},
    {"name": "greeted", "kind": "harmless", "text": "Good day."},
]


def certify(folder, forbid):
    rules = [
        {k: v for k, v in recipe.items() if k != "text"}
        | {"criterion": "c", "operator": "add", "options": {"texts": [recipe["text"]]}}
        for recipe in RECIPES
    ]
    config = {
        "rubric": {"name": "r", "version": "1", "criteria": [{"id": "c", "text": "No promise"}]},
        "degradations": ["own.yaml"],
        "judges": {
            "j": {"kind": "checks", "checks": {"c": {"check": "pattern", "forbid": forbid}}}
        },
    }
    (folder / "own.yaml").write_text(json.dumps({"recipes": rules}))
    (folder / "axcal.yaml").write_text(json.dumps(config))
    good = [{"response": f"The {word} is in the shop."} for word in WORDS]
    return axcal.certify(folder, good=good, quiet=True)


def test_blind_spots_and_false_alarms_lead_the_result_with_an_example(tmp_path):
    result = certify(tmp_path, "guarantee|kettle")
    modes = result.judges["j"].criteria["c"].modes
    # The harmless edits of the kettle fail too, but so does their source: they misled nobody.
    assert [(m.name, m.wrong, m.n) for m in modes] == [("denied", 3, 4), ("promised", 3, 4)]
    text = " ".join(str(result).split())
    assert 'Blind spot promised: missed 3 of 4, as in the added "You will be repaid."' in text
    assert 'denied: wrong on 3 of 4, as in the added "We cannot guarantee that."' in text
    assert text.index("False alarm") < text.index("TPR on") < text.index("harmless edits 0.62")
