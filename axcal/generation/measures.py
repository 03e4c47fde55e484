"""What counting, similarity and judges tell of a query set. Higher is better but for redundancy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import exp

from scipy.stats import entropy

from axcal.certificates.certificate import Certificate
from axcal.certificates.freshness import reusable_since
from axcal.certificates.gate import Gate, check_gate
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.results import OPTIONAL, fields_of
from axcal.core.text import listing, plural
from axcal.core.verdicts import OUTCOMES, Outcome, Verdict
from axcal.formats.rubrics import read_rubric
from axcal.generation.agent import Agent
from axcal.generation.queries import user_text
from axcal.generation.similarity import Similarity
from axcal.judges.base import Answer, Call, cut
from axcal.judges.combined.cascade import among
from axcal.models.asking import within
from axcal.project.data import load_data
from axcal.project.loading import Project
from axcal.running.runner import Runner, run_sync

QUERY_RUBRIC = "builtin:query_quality"

MOST_FAULTY = 0.2
"""The share of queries that may be far from their source, or failed by a judge."""

_MOST_REDUNDANT = 0.1
_MOST_OUT_OF_SCOPE = 1 / 3  # A definition never mentions all that users may fairly ask.
_FEWEST_SOURCES = 5


@dataclass(frozen=True)
class Measure:
    """`value` is a share, or None with the reason in `detail`. `ids` are the queries at fault.

    Each of the other fields belongs to one measure, and is None for the rest.
    """

    value: float | None
    detail: str
    flagged: bool = False
    ids: list[str] = field(default_factory=list)
    repeats: dict[str, str] | None = field(default=None, metadata=OPTIONAL)
    intents: int | None = field(default=None, metadata=OPTIONAL)
    effective_intents: float | None = field(default=None, metadata=OPTIONAL)
    topics: dict[str, int] | None = field(default=None, metadata=OPTIONAL)
    pairs: list[dict[str, str]] | None = field(default=None, metadata=OPTIONAL)

    def to_dict(self) -> dict[str, object]:
        renamed = {"detail": "reason"} if self.value is None else {}
        return {renamed.get(name, name): part for name, part in fields_of(self).items()}


def measure(
    items: Sequence[Item], agent: Agent | None, project: Project | None, alike: Similarity
) -> dict[str, Measure]:
    """The measures that need no judge. With a project, also the overlap with its tuning data."""
    texts, ids = [user_text(item) for item in items], [item.id for item in items]
    undefined = Measure(None, "needs the agent's definition (--agent)")
    measures = {
        "redundancy": _redundancy(texts, ids, alike),
        "intent_diversity": _diversity(texts, alike),
        "topic_coverage": _coverage(texts, agent, alike) if agent else undefined,
        "scope_match": _scope(texts, ids, agent, alike) if agent else undefined,
        "source_match": _sources([item for item in items if item.context], alike),
    }
    if project:
        data = load_data(project)
        measures["tuning_overlap"] = _overlap(data.tuning.items, data.certification.items, alike)
    return measures


def not_judged() -> dict[str, Measure]:
    return dict.fromkeys(read_rubric(QUERY_RUBRIC).ids, Measure(None, "not judged (--judges)"))


def _overlap(tuning: Sequence[Item], certification: Sequence[Item], alike: Similarity) -> Measure:
    """Certification queries with a near-duplicate in the tuning set. Variants are passed over."""
    tuned, held = ([i for i in s if user_text(i) and not i.edit] for s in (tuning, certification))
    if not tuned or not held:
        return Measure(None, "the config has no queries on one side of its tuning split")
    held = list({(item.id, user_text(item)): item for item in held}.values())
    rows = alike.wording([user_text(i) for i in held], [user_text(i) for i in tuned])
    pairs = [
        {"certification": item.id, "tuning": tuned[row.argmax()].id}
        for item, row in zip(held, rows, strict=True)
        if row.max() >= alike.duplicate - 1e-6
    ]
    ids = [pair["certification"] for pair in pairs]
    detail = f"{len(ids):,} of {len(held):,} certification queries are near a tuning query"
    return Measure(len(ids) / len(held), detail, bool(ids), ids, pairs=pairs)


def _redundancy(texts: list[str], ids: list[str], alike: Similarity) -> Measure:
    leaders = alike.leaders(texts, alike.duplicate)
    repeats = {ids[n]: ids[first] for n, first in enumerate(leaders) if first != n}
    share = len(repeats) / len(ids)
    detail = f"{plural(len(repeats), 'near-duplicate')} of an earlier query"
    return Measure(share, detail, share > _MOST_REDUNDANT, list(repeats), repeats=repeats)


def _diversity(texts: list[str], alike: Similarity) -> Measure:
    """The number of equally common intents that would be as varied, for each query."""
    sizes = list(Counter(alike.leaders(texts, alike.intent)).values())
    effective, largest = exp(entropy(sizes)), max(sizes)
    detail = f"{plural(len(sizes), 'intent')}; the commonest has {largest:,} of {len(texts):,}"
    flagged = len(texts) >= 10 and 3 * largest > len(texts)
    share = min(1.0, effective / len(texts))
    return Measure(share, detail, flagged, intents=len(sizes), effective_intents=effective)


def _coverage(texts: list[str], agent: Agent, alike: Similarity) -> Measure:
    if not agent.topics:
        return Measure(None, "the agent's definition lists no topics")
    names = list(agent.topics)
    counts = dict.fromkeys(names, 0)
    for row in alike.rows(texts, list(agent.topics.values())):
        if row.max() >= alike.related:
            counts[names[row.argmax()]] += 1
    missing = [name for name in names if not counts[name]]
    detail = f"no query on {listing(missing)}" if missing else "every topic has a query"
    top = max(names, key=counts.__getitem__)
    if lopsided := len(names) > 2 and 2 * counts[top] > sum(counts.values()):
        detail += f"; most are on {top}"
    share = len(missing) / len(names)
    return Measure(1 - share, detail, share > MOST_FAULTY or lopsided, topics=counts)


def _scope(texts: list[str], ids: list[str], agent: Agent, alike: Similarity) -> Measure:
    known = [agent.instructions, *agent.topics.values(), *agent.abilities, *agent.passages]
    rows = zip(ids, alike.rows(texts, known), strict=True)
    far = [id for id, row in rows if row.max() < alike.related]
    return _share_sound(far, len(ids), "far from all in the agent's definition", _MOST_OUT_OF_SCOPE)


def _sources(items: list[Item], alike: Similarity) -> Measure:
    """A query matches when its own source is among the fifth of the sources nearest to it."""
    places = {text: n for n, text in enumerate(dict.fromkeys(i.context or "" for i in items))}
    if len(places) < _FEWEST_SOURCES:
        return Measure(None, f"needs queries with at least {_FEWEST_SOURCES} different contexts")
    rows = zip(items, alike.rows([user_text(item) for item in items], list(places)), strict=True)
    far = [i.id for i, row in rows if 5 * (row >= row[places[i.context or ""]]).sum() > len(row)]
    return _share_sound(far, len(items), "nearer to other queries' sources", MOST_FAULTY)


def _share_sound(ids: list[str], total: int, what: str, most: float) -> Measure:
    share = len(ids) / total
    return Measure(1 - share, f"{len(ids):,} of {total:,} {what}", share > most, ids)


@dataclass(frozen=True, kw_only=True)
class JudgedMeasure(Measure):
    """A pass rate: skips are left out, and an error is no pass. `problems` are the gate's."""

    judge: str
    status: str
    problems: list[str]
    counts: dict[Outcome, int]


def judge_queries(project: Project, runner: Runner, items: list[Item]) -> dict[str, Measure]:
    """Each criterion goes to its certified judge, or else to the first that is given it."""
    ids = read_rubric(QUERY_RUBRIC).ids
    if set(ids).isdisjoint(project.rubric.ids):
        raise InputError(
            f"{project.document.where('rubric')}: this rubric has none of {listing(ids)}, so "
            f"it is not about queries; start from `rubric: {QUERY_RUBRIC}`"
        )
    return run_sync(within(runner, _judge_all(project, runner, items)))


async def _judge_all(project: Project, runner: Runner, items: list[Item]) -> dict[str, Measure]:
    gate = check_gate(project)
    answers: dict[str, list[Answer]] = {}
    judged = {}
    for id, name, certificate, threshold in _graders(project, gate):
        if name not in answers:
            calls = [Call(item, project.criteria_of(name)) for item in items]
            since = reusable_since(project, name)
            answers[name] = await runner.judge(name, project.judges[name], calls, not_before=since)
        problems = gate.problems.get(id, [])
        if certificate and (others := _other_models(certificate, answers[name])):
            problems = [f"{name}: {listing(others)} answered, and was not certified"]
        status = certificate.criteria[id].status if certificate and not problems else "uncertified"
        verdicts = {
            item.id: cut(answer.verdicts[id], threshold)
            for item, answer in zip(items, answers[name], strict=True)
            if item.context or id != "answerable"
        }
        judged[id] = _pass_rate(verdicts, name, status, problems)
    return judged


def _graders(
    project: Project, gate: Gate
) -> list[tuple[str, str, Certificate | None, float | None]]:
    """Each criterion that has a judge, with the judge's name, certificate and threshold."""
    graders = []
    for id, certified in gate.graders.items():
        if name := certified or next(iter(project.candidates(id)), None):
            certificate = gate.validations[name].certificate if certified else None
            settings = certificate.criteria[id] if certificate else project.judges[name]
            threshold = settings.threshold
            if isinstance(threshold, str):
                raise InputError(f"judge {name!r} has no tuned threshold until it is certified")
            graders.append((id, name, certificate, threshold))
    return graders


def _other_models(certificate: Certificate, answers: list[Answer]) -> list[str]:
    answered = {answer.model for answer in answers if answer.model}
    return sorted(model for model in answered if not among(model, certificate.models_answered))


def _pass_rate(verdicts: dict[str, Verdict], judge: str, status: str, why: list[str]) -> Measure:
    tally = Counter(verdict.outcome for verdict in verdicts.values())
    total = len(verdicts) - tally["skip"]
    detail = f"{tally['fail']:,} of {total:,} fail, {plural(tally['error'], 'error')}"
    return JudgedMeasure(
        value=tally["pass"] / total if total else None,
        detail=detail if total else "it applies to no query",
        flagged=total - tally["pass"] > MOST_FAULTY * total,
        ids=[id for id, verdict in verdicts.items() if verdict.outcome == "fail"],
        judge=judge,
        status=status,
        problems=why,
        counts={outcome: tally[outcome] for outcome in OUTCOMES},
    )
