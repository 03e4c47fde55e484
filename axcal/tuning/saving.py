"""Writing a tuned file, and turning it on in the config."""

from pathlib import Path

import yaml

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.formats.documents import Document
from axcal.formats.editing import editing
from axcal.formats.files import read_text, write_text
from axcal.judges.tuned_file import TunedFile, TunedLocation

_LEARNED = """\
# What `axcal tune` learned. You may edit `criteria`; the judge must then be certified again.
# Guidance and examples can hold your users' text: read them before you commit this file.
"""
_RECORD = """
# Leave the rest as it is. `measured` is on the tuning data, before any edit of yours.
# The items of `learned_from`, and their groups, are never evidence for this judge.
"""


def write_tuned(place: TunedLocation, file: TunedFile) -> Path | None:
    """Returns where the file that was there went, if a person had edited it."""
    data = file.model_dump(mode="json", exclude_defaults=True)
    learned = {key: data.pop(key) for key in ("format", "method", "criteria")}
    hashes = file.learned_from
    data["learned_from"] = "".join(
        f"{' '.join(hashes[n : n + 7])}\n" for n in range(0, len(hashes), 7)
    )
    text = _LEARNED + _dump(learned) + _RECORD + _dump(data)
    try:
        place.parse(text)
    except InputError as error:
        raise InputError(
            f"{error}, so it is not written; lower --example-tokens, or open fewer items with a "
            "smaller `tuning`"
        ) from None
    aside = None
    if place.path.exists() and place.read().edited:
        old = read_text(place.path)
        aside = place.path.with_name(f"{place.name}.yaml.edited-{digest(old)[:8]}")
        write_text(aside, old)
    write_text(place.path, text)
    return aside


def set_tuned(config: Document, name: str) -> None:
    """Add `tuned: true` to a judge in the config's file, and change nothing else in it."""
    try:
        with editing(config.folder / config.name) as editor:
            editor.set(("judges", name), "tuned", True, after=["kind"])
    except (InputError, LookupError, TypeError):
        raise InputError(
            f"{config.where('judges', name)}: tuned/{name}.yaml is written, but {name} cannot be "
            "changed alone here (is it shared through a YAML anchor?); add `tuned: true` yourself"
        ) from None


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = None
        if any(odd in text for odd in "\x85\u2028\u2029"):
            style = '"'
        elif "\n" in text:
            style = "|"
        elif not text[:1].isalpha() or text.lower() in ("true", "false", "null"):
            # axcal reads YAML 1.2, in which `1e5` is a number.
            style = "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _dump(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=88)
