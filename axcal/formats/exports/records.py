"""What every export is read into."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from axcal.core.errors import InputError
from axcal.core.items import Origin
from axcal.core.messages import Message, Role, as_json, as_messages
from axcal.core.notes import Note
from axcal.formats.tables.cells import Row, cell_number, cell_text, from_json
from axcal.formats.tables.table import OnError, Table
from axcal.formats.transcripts.conversations import split_last_turn
from axcal.formats.transcripts.reading import read_content


@dataclass(frozen=True, slots=True, kw_only=True)
class Rating:
    """A label or a verdict, as the tool recorded it.

    `value` is pass, fail, skip or error only where the tool itself says which way is good. `by`
    names the rater or, for a verdict, the judge. `origin` is None for a verdict. `carried` has the
    columns of a labels file that come back from tasks which `axcal label` wrote. `turn` is the
    turn of a conversation that it is about, and `partial` says that it is about no more than that.
    """

    criterion: str
    value: Any
    by: str = ""
    origin: Origin | None = None
    score: float | None = None
    reason: str = ""
    carried: tuple[tuple[str, str], ...] = ()
    turn: int | None = None
    partial: bool = False

    def __post_init__(self) -> None:
        # An export may hold anything where its tool writes text.
        for name in ("criterion", "by", "reason"):
            if not isinstance(getattr(self, name), str):
                object.__setattr__(self, name, cell_text(getattr(self, name)))
        if self.score is not None and type(self.score) not in (int, float):
            try:
                score = cell_number(self.score, "")
            except InputError:
                score = None
            object.__setattr__(self, "score", score)


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportRecord:
    """One row of an items table, and its ratings. Each of `left_out` names a thing not imported.

    `row` is None when there is nothing to judge. Each of `faults` is told with the record's id, and
    `unread` counts the parts of its messages that judges do not see.
    """

    id: str = ""
    place: str = ""
    row: Row | None = None
    ratings: list[Rating] = field(default_factory=list)
    left_out: list[Note] = field(default_factory=list)
    faults: list[Note] = field(default_factory=list)
    unread: Counter[str] = field(default_factory=Counter)


Entries: TypeAlias = Iterator[tuple[str, Row]]
ExportRecords: TypeAlias = Iterator[ExportRecord]


@dataclass(frozen=True)
class Export:
    """How to tell and read one tool's files, which hold JSON entries or a table.

    An entry is the tool's if it has all of one set of `keys`. `stream` gives the entries of a file
    too large to hold, or None if it is another tool's. Where entries depend on one another, `join`
    gets those of all the files, in place of `read_entry`. `read_table` gives None for another
    tool's table; its second argument names columns of labels.
    """

    name: str
    keys: Sequence[set[str]] = ()
    stream: Callable[[Path], Iterator[Row | InputError] | None] | None = None
    read_entry: Callable[[Row], Iterable[ExportRecord]] | None = None
    join: Callable[[Entries, OnError], ExportRecords] | None = None
    read_table: Callable[[Table, Collection[str], OnError], ExportRecords | None] | None = None


@contextmanager
def setting_aside(place: str, tool: str, on_error: OnError) -> Iterator[None]:
    """Give `on_error` the error of one entry, so that the others are still read."""
    try:
        yield
    except InputError as error:
        on_error(InputError(f"{place}: {error}"))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        on_error(InputError(f"{place}: not as {tool} writes it ({cause}); export it again"))


def pass_or_fail(passed: object) -> str:
    return "pass" if passed is True else "fail" if passed is False else "error"


def numbered(ratings: Iterable[Rating]) -> Iterator[Rating]:
    """The ratings of one test, with `_2` after a name that comes a second time, and so on."""
    met: Counter[str] = Counter()
    for rating in ratings:
        met[name := rating.criterion] += 1
        yield rating if met[name] == 1 else replace(rating, criterion=f"{name}_{met[name]}")


def decoded(value: Any) -> Any:
    """A transcript that a tool stored as JSON text, as data; any other value as it is."""
    data = from_json(value, list | dict)
    return value if data is value or isinstance(read_content(data), str) else data


def exchange(
    asked: object, answered: object, unread: Counter[str], instructions: object = None
) -> Row:
    """The query and response of a model call. Tool use since the user last spoke is response."""
    turns = [Message("system", instructions)] if isinstance(instructions, str) else []
    sides: dict[Role, object] = {"user": asked, "assistant": answered}
    for role, value in sides.items():
        if value is not None:
            turns += as_messages(read_content(value, unread), role)
    query, response = split_last_turn(tuple(turns))
    return {"query": query and as_json(query), "response": as_json(response)}
