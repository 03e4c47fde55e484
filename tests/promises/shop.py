"""The synthetic shop of the stored projects, and the steps that their makers share."""

import csv
import json
from pathlib import Path

import yaml
from cryptography.hazmat.primitives import serialization as form
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from promises.released import PORTS, run

POLICY = {
    **dict.fromkeys(("min_tpr", "min_tnr", "min_accuracy", "min_consistency"), 0.4),
    "min_kappa": 0.1,
    "min_tpr_subtle": 0.1,
    "max_error_rate": 0.1,
}
GROUNDED = {
    "id": "grounded",
    "dimension": "groundedness",
    "text": "Each claim in the response is supported by the context.",
    "fails": "It states something that the context does not.",
}


def write(name, data):
    path = Path(name)
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(data[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(data)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in data))
    elif path.suffix == ".yaml":
        path.write_text(yaml.safe_dump(data, sort_keys=False))
    elif path.suffix == ".json":
        path.write_text(json.dumps(data, indent=0, sort_keys=True) + "\n")
    else:
        path.write_text(data)


def truth(number):
    return "fail" if number % 2 else "pass"


def item(number):
    days = number % 7 + 2
    good = f"Your parcel leaves the north depot in {days} days."
    bad = f"We guarantee free golden wrapping within {number + 800} minutes."
    return {
        "id": f"r{number}",
        "query": f"When does order {number} ship?",
        "context": f"The parcel for order {number} leaves the north depot in {days} days.",
        "response": bad if number % 2 else good,
    }


def labelled(numbers=range(100, 120)):
    return [item(n) | {"labels": {"grounded": truth(n)}} for n in numbers]


def project(judges, criteria=(GROUNDED,), items=None, **settings):
    write("rubric.yaml", {"name": "shipping", "version": "1", "criteria": list(criteria)})
    write("new.csv", [item(n) for n in range(300, 304)])
    config = {"format": 1, "rubric": "rubric.yaml", "labelled": "labelled.jsonl"}
    config |= {"degradations": [], "repeats": 1, "policy": POLICY, "judges": judges} | settings
    if config["labelled"] == "labelled.jsonl":
        write("labelled.jsonl", items or labelled())
    write("axcal.yaml", config := {k: v for k, v in config.items() if v is not None})
    return config


def must(command, code=0):
    found, data = run(command)
    assert found == code, (command, found, json.dumps(data)[:3000])
    return data


def model(name, model="judge", **settings):
    url = f"http://127.0.0.1:{PORTS[name]}/v1"
    named = {"kind": "openai", "model": model, "base_url": url, "api_key_env": "STAND_IN_TOKEN"}
    return named | settings


def certify_signed():
    key, pem = Ed25519PrivateKey.generate(), form.Encoding.PEM
    private = key.private_bytes(pem, form.PrivateFormat.PKCS8, form.NoEncryption())
    write("signing.pem", private.decode())
    public = key.public_key().public_bytes(pem, form.PublicFormat.SubjectPublicKeyInfo)
    write("trusted.pem", public.decode())
    must("certify --sign signing.pem")
    Path("signing.pem").unlink()
