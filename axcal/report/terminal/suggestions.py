"""Proposed rewordings, each as a diff with what it measured."""

from collections.abc import Iterator
from typing import Any

from axcal.report.view import Block, Heading, Text, nearby


def suggestions_view(summary: dict[str, Any]) -> Iterator[Block]:
    accepted = summary["accepted"]
    for suggestion in summary["suggestions"]:
        if not accepted or suggestion["number"] == accepted["number"]:
            yield from _suggestion(suggestion)
    yield from (Text(note, "warn") for note in summary["notes"])
    if accepted:
        path, version = nearby(accepted["output"]), accepted["rubric"]["version"]
        yield Text(f"Wrote version {version} to {path}. No certificate covers it yet.", "good")
        yield Text("Next: name it under `rubric`, relative to the config, and run `axcal certify`.")
    elif summary["suggestions"]:
        yield Text("Measured on the data that they were drawn from, so gains flatter.", "quiet")
        yield Text("Next: to take one, rerun with `--accept N -o FILE`.")
    elif not summary["notes"]:
        yield Text("Nothing to suggest: no usable verdict on the tuning data is wrong.")


def _suggestion(s: dict[str, Any]) -> Iterator[Block]:
    gain = s["mended"] - s["broken"] - s["broken_elsewhere"]
    worth = "better" if gain > 0 else "worse" if gain else "no better"
    title = f"Suggestion {s['number']}, for {s['criterion']} under {s['judge']}: {worth}"
    yield Heading(title, "good" if gain > 0 else "warn")
    yield Text(s["why"], "quiet")
    for name, change in s["diff"].items():
        if change["before"]:
            yield Text(f"- {name}: {change['before']}", "bad")
        yield Text(f"+ {name}: {change['after']}", "good")
    was, now = s["before"], s["after"]
    others = f", and {s['broken_elsewhere']} on other criteria" if s["broken_elsewhere"] else ""
    yield Text(
        f"Bad caught {was['caught']} → {now['caught']} of {now['bad']}; "
        f"good accepted {was['accepted']} → {now['accepted']} of {now['good']}. "
        f"Items mended {s['mended']}, broken {s['broken']}{others}."
    )
