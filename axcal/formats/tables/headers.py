"""The names that people give to columns, and finding the row that holds them."""

import re
from collections.abc import Sequence
from statistics import mode

from axcal.formats.tables.cells import name_key

SAMPLE_ROWS = 60

# Each item field, then the other headers that mean it.
ITEM_COLUMNS = {
    "id": ("item_id",),
    "group": ("group_id",),
    "query": ("question", "input", "prompt", "user_input", "request"),
    "response": (
        *("answer", "output", "completion", "reply"),
        *("actual_output", "actual_response", "agent_response", "model_output", "model_response"),
    ),
    "context": ("contexts", "retrieved_contexts", "retrieval_context", "document", "passage"),
    "reference": (
        *("ground_truth", "reference_answer", "target"),
        *("expected", "expected_output", "expected_response", "expected_answer"),
    ),
    "tools": ("tool_definitions",),
    "files": (),
    "images": (),
    "messages": ("conversation", "transcript"),
    "labels": (),
    "origin": ("label_origin",),
    "metadata": (),
    "edit": (),
}
LABEL_COLUMNS = {
    "id": ("item_id", "item"),
    "criterion": ("criterion_id", "criteria"),
    "label": ("human_label",),
    "rater": ("annotator", "labeller", "labeler", "reviewer"),
    "origin": ("label_origin",),
    "note": ("notes", "comment", "comments"),
    "wording": (),
    "tuning_only": (),
    "format": (),
}
# Headers that sound like a judge's. Their columns are never taken for people's labels unasked.
MACHINE = re.compile(
    r"(?i)^(?!.*human).*(judge|verdict|score|predict|gpt|llm|claude|gemini|llama|model)"
)
_KNOWN = {
    name_key(name)
    for field, others in [*ITEM_COLUMNS.items(), *LABEL_COLUMNS.items()]
    for name in (field, *others, "judge", "human", "verdict")
}


def find_header(rows: Sequence[Sequence[str]]) -> int | None:
    """The index of the header among a table's first rows, below any title and comments."""
    filled = {
        index: count
        for index, row in enumerate(rows)
        if (count := sum(bool(cell.strip()) for cell in row)) and not _is_comment(row, count)
    }
    if not filled:
        return None
    # A header is fuller than the titles above it, which a data row never is.
    named, fullest = [], 0
    for index, count in filled.items():
        if count > fullest and known_names(rows[index]):
            named.append(index)
        fullest = max(fullest, count)
    if named:
        return max(named, key=lambda index: known_names(rows[index]))
    width = mode(len(rows[index]) for index in reversed(filled))
    wide = (i for i, count in filled.items() if len(rows[i]) >= width and 2 * count >= fullest)
    return next((i for i in wide if filled[i] > 1 or not rows[i][0].strip()), next(iter(filled)))


def known_names(row: Sequence[str]) -> int:
    return sum(len(cell) < 60 and name_key(cell) in _KNOWN for cell in row)


def header_names(row: Sequence[str]) -> list[str]:
    """Trimmed headers. A blank one is named for its position."""
    return [cell.strip() or f"column {n}" for n, cell in enumerate(row, 1)]


def _is_comment(row: Sequence[str], filled: int) -> bool:
    """A lone `#` before other cells is the header of a column of row numbers."""
    first = row[0].lstrip()
    return first.startswith("#") and (filled == 1 or (first[1:2] == " " and known_names(row) < 2))
