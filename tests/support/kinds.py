"""Projects of each kind, whose responses say what people think of them."""

from support.projects import Shop

CAUSES = ["retrieval", "reasoning", "tone"]
CRITERIA = {
    "scale": {"id": "helpful", "text": "How much it helps", "scale": [1, 2, 3, 4, 5]},
    "classes": {"id": "cause", "text": "Why it failed", "classes": CAUSES},
    "pairwise": {"id": "better", "text": "The one that helps more", "pairwise": True},
    "checklist": {"id": "done", "text": "Does the task", "checklist": True},
}
RIGHT = {
    "scale": "return int(item.response.split()[0])",
    "classes": "return item.response.split()[0]",
    "pairwise": "a, b = item.response_a[0], item.response_b[0]\n"
    'return "a" if a > b else "b" if b > a else "tie"',
    "checklist": "present = criterion.text in item.response\n"
    'return "pass" if present != (criterion.text == "swears") else "fail"',
}
ENTRIES = [
    {"id": "x", "text": "greets", "points": 3},
    {"id": "y", "text": "answers", "points": 1},
    {"id": "z", "text": "swears", "points": -2},
]


def response(n, mark, words=0):
    return f"{mark} Order {1000 + n} ships within {n % 7 + 2} days." + " Indeed." * words


def row(kind, n, mark=None):
    """The nth labelled item. `mark` is what people think of it, where that is not left to n."""
    item = {"id": f"i{n}", "context": f"Order {1000 + n} ships from Leeds within {n % 7 + 2} days."}
    if kind == "pairwise":
        # The better response is the longer in nine pairs of ten.
        label = mark or "ab"[n % 2]
        won, lost = response(n, 4, 3 * (n % 10 > 0)), response(n, 2, 1)
        a, b = (won, lost) if label == "a" else (lost, won)
        return item | {"response_a": a, "response_b": b, "label": label}
    if kind == "checklist":
        did = mark if mark is not None else [e["text"] for k, e in enumerate(ENTRIES) if n >> k & 1]
        passes = {e["id"]: (e["text"] in did) == (e["points"] > 0) for e in ENTRIES}
        label = {id: "pass" if passed else "fail" for id, passed in passes.items()}
        return item | {"response": response(n, " ".join(did)), "checklist": ENTRIES, "label": label}
    label = mark or (n % 5 + 1 if kind == "scale" else CAUSES[n % 3])
    return item | {"response": response(n, label), "label": label}


def shop(folder, kind, body=None, size=70, criterion=None, items=None, **config):
    items = [row(kind, n) for n in range(size)] if items is None else items
    project = Shop(folder, items, body or RIGHT[kind], **{"repeats": 1} | config)
    project.set(rubric={"criteria": [CRITERIA[kind] | (criterion or {})]})
    return project
