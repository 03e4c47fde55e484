"""The ledger's lines on labels: who was shown which items, and what risk was taken on the rest."""

from typing import Literal

from pydantic import AwareDatetime

from axcal.core.digest import digest
from axcal.core.scales import Scale
from axcal.core.settings import Settings
from axcal.core.verdicts import TRUTHS
from axcal.project.loading import Project

NO_LABEL, TIE, SOURCE = "-", "t", "g"
"""In `Use.truths`, beside the letter of each label. A source is good, but has no label."""


def letter_of(label: str, scale: Scale) -> str:
    """What stands for a label in `Use.truths`: its first letter, or its place on another scale.

    >>> from axcal.core.scales import PAIR, PASS_FAIL
    >>> letter_of("fail", PASS_FAIL), letter_of("tie", PAIR), letter_of("skip", PAIR)
    ('f', '2', 's')
    """
    if scale.is_binary or label not in scale.labels:
        return label[0] if label in TRUTHS else "?"
    place = scale.labels.index(label)
    return str(place) if place < 10 else chr(0x100 + place)


UNKNOWN, RIGHT, WRONG = "012"
"""In `Use.results`."""


class ItemList(Settings):
    """The keys of a project's items at some time. Uses name it by `id`, a hash of them."""

    format: Literal[3] = 3
    event: Literal["items"] = "items"
    id: str
    keys: str


class Pairing(Settings):
    """One judge with one criterion. All but the names are hashes.

    Attributes:
        wording: Of the criterion, whatever its id.
        judge_hash: Of what gives the verdicts, its threshold included.
        setup: Of all that a person can fit to the items that they read: the judge and the
            wording that it is shown, but not the name of its model.
        method: Of the settings by which the same verdicts could give another decision.
    """

    config: str
    judge: str
    criterion: str
    wording: str
    judge_hash: str
    setup: str
    method: str


class Use(Pairing):
    """One command's use of the items. Each of the three strings has a character for each item.

    Attributes:
        at: When it ended; the same for all the lines of one command.
        setups: Those of every judge and criterion that the config had.
        items: The id of an `ItemList`.
        truths: The labels.
        sides: `o` for an open item and `s` for a sealed one, in upper case if it was evidence.
        results: Whether the judge was right, scrambled so that nobody reads it by accident.
        recorded: The hash of a recorded judge's verdicts on the open items that had a label.
        attempt: Its id, which rivals share. Empty if no risk was taken.
        after: The attempts that had gone before it on these labels.
        share: Of the policy's risk.
        evidence: The hash of the labelled items, with their labels and groups.
        verdicts: The hash of the first verdicts on the evidence, where that is known.
        goes_on: Whether more labels would continue the attempt.
        renewal: Whether it renewed a certificate.
        granted: Whether it earned the most that such evidence can.
    """

    format: Literal[3] = 3
    event: Literal["use"] = "use"
    at: AwareDatetime
    setups: tuple[str, ...]
    items: str
    truths: str
    sides: str
    results: str = ""
    recorded: str = ""
    attempt: str = ""
    after: tuple[str, ...] = ()
    share: float = 0
    evidence: str = ""
    verdicts: str = ""
    goes_on: bool = False
    renewal: bool = False
    granted: bool = False


def pairing_of(project: Project, name: str, criterion: str, tuning: str = "") -> Pairing:
    """`tuning` is the digest of the `tuning` file, on which `threshold: tuned` is fitted."""
    judge, config = project.judges[name], project.config
    policy, wording = config.policy.of(criterion), project.rubric[criterion].wording()
    threshold = [judge.threshold, tuning] if judge.threshold == "tuned" else judge.threshold
    shown = [] if judge.per_criterion else [c.wording() for c in project.criteria_of(name)]
    identity = judge.identity()
    return Pairing(
        config=project.document.name,
        judge=name,
        criterion=criterion,
        wording=short_digest(wording),
        judge_hash=short_digest([identity, threshold]),
        setup=short_digest([without_model(identity), threshold, wording, shown]),
        method=short_digest([policy.anytime, policy.repeat_items, config.repeats, config.seed]),
    )


def without_model(identity: object) -> object:
    """A judge's identity, and its members', less the name of the model."""
    if isinstance(identity, dict):
        return {key: without_model(part) for key, part in identity.items() if key != "model"}
    return list(map(without_model, identity)) if isinstance(identity, list) else identity


def short_digest(value: object) -> str:
    return digest(value)[:12]
