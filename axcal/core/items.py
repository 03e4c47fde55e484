"""An item is one response to be judged, with all that the judge may need to know about it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, TypeAlias

from axcal.core.digest import digest
from axcal.core.messages import Content, Image, ToolCall, as_json, as_messages, as_text
from axcal.core.text import folded
from axcal.core.verdicts import Truth

Origin: TypeAlias = Literal["human", "model", "planted", "program"]
EditKind: TypeAlias = Literal["defect", "harmless", "disguise", "inapplicable"]
Severity: TypeAlias = Literal["blatant", "moderate", "subtle"]

SEVERITIES: tuple[Severity, ...] = ("blatant", "moderate", "subtle")
HANDLE = "masked-"
SAVED_WORKSPACE = "saved_workspace"
"""The metadata key for the folder, named by its content, that holds a run's whole workspace."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    """How a variant was made from the item `source`. `before` and `after` are the changed part."""

    source: str
    name: str
    kind: EditKind
    dimension: str | None
    severity: Severity | None
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class ChecklistEntry:
    """One thing that an item's response should do. With negative `points`, a fault to avoid."""

    id: str
    text: str
    points: float = 1.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """A response and its setting.

    Attributes:
        response: What is judged: text, or a tuple of messages. It is empty in a pair.
        query: What was asked, in the same forms.
        context: The source that the response may draw on.
        reference: A known good answer.
        tools: `{name, description, parameters}` definitions.
        files: Text by path.
        id: Its name. A judge does not see this, or any of the next five.
        group: Items with one source share a group, and count as one in every interval.
        labels: By criterion, and for the entry of a checklist by `CRITERION/ENTRY`.
        origin: Who gave the labels. Only `human` ones on unedited items are human evidence.
        metadata: All other columns.
        edit: How it was made from another item, if it is a planted variant.
        extra: The config's `extra_fields` by header, which judges and raters see.
        context_cell: The text of a cell whose list of passages was joined into the `context`.
        response_a: In a pair, the first of the two responses.
        response_b: The second.
        checklist: What a `checklist` criterion asks of this response.
        images: Those of its messages and of its `images` column. Each has `data` and `data_url`.
        whole: For what `by_entry` gives, the item with all its entries.
    """

    response: Content = ""
    query: Content | None = None
    context: str | None = None
    reference: str | None = None
    tools: tuple[dict[str, Any], ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    id: str = ""
    group: str = ""
    labels: Mapping[str, Truth] = field(default_factory=dict)
    origin: Origin = "human"
    metadata: Mapping[str, Any] = field(default_factory=dict)
    edit: Edit | None = None
    extra: Mapping[str, str] = field(default_factory=dict, repr=False)
    context_cell: str | None = field(default=None, repr=False, compare=False)
    response_a: Content | None = field(default=None, repr=False)
    response_b: Content | None = field(default=None, repr=False)
    checklist: tuple[ChecklistEntry, ...] = field(default=(), repr=False)
    images: tuple[Image, ...] = field(default=(), repr=False)
    whole: "Item | None" = field(default=None, repr=False, compare=False)

    @property
    def shown_images(self) -> tuple[Image, ...]:
        """Its images, less those of messages that it no longer has, as in one turn of many."""
        if not any(image.inline for image in self.images):
            return self.images
        said = str(replace(self, images=()).content())
        return tuple(image for image in self.images if not image.inline or image.name in said)

    @property
    def attached(self) -> str:
        """The names of the images that stand in none of its texts."""
        return " ".join(image.name for image in self.images if not image.inline)

    def image_urls(self) -> dict[str, str]:
        """The data URL of each image that is shown, by the name that stands for it in a text."""
        return {image.name: image.data_url for image in self.shown_images}

    @property
    def is_pair(self) -> bool:
        return self.response_a is not None

    @property
    def responses(self) -> dict[str, Content]:
        """What is judged, by field: the response, or both of a pair."""
        if self.response_a is None or self.response_b is None:
            return {"response": self.response}
        return {"response_a": self.response_a, "response_b": self.response_b}

    @property
    def response_text(self) -> str:
        """All of the response, or both of a pair, for a table's cell."""
        if not self.is_pair:
            return as_text(self.response)
        return f"[a] {as_text(self.response_a)}\n\n[b] {as_text(self.response_b)}"

    def by_entry(self) -> list["Item"]:
        """The item once for each entry of its checklist, with that entry's labels by criterion.

        Each is then like any response that passes or fails, and they share their group.
        """
        named = [(*question.partition("/"), truth) for question, truth in self.labels.items()]
        return [
            replace(
                self,
                id=f"{self.id}/{entry.id}",
                checklist=(entry,),
                labels={criterion: truth for criterion, _, id, truth in named if id == entry.id},
                whole=self,
            )
            for entry in self.checklist
        ]

    def swapped(self) -> "Item":
        """A pair the other way round. Its labels are not mirrored: they are left out."""
        return replace(self, response_a=self.response_b, response_b=self.response_a, labels={})

    @property
    def text(self) -> str:
        """What the assistant said in the response, without its tool calls and their results."""
        messages = as_messages(self.response, "assistant")
        return "\n\n".join(m.content for m in messages if m.role == "assistant" and m.content)

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        """The calls made in the response, in order."""
        return tuple(call for m in as_messages(self.response, "assistant") for call in m.tool_calls)

    @property
    def source(self) -> str:
        """All that the response may draw facts from: the other fields, and what others said."""
        heard = [
            m.content for m in as_messages(self.response, "assistant") if m.role != "assistant"
        ]
        parts = [self.context, as_text(self.query), *heard, *self.extra.values()]
        return "\n\n".join(filter(None, parts))

    def blind(self) -> "Item":
        """The item as a judge may see it: no id, group, labels, metadata or edit."""
        return Item(
            response=self.response,
            query=self.query,
            context=self.context,
            reference=self.reference,
            tools=self.tools,
            files=self.files,
            extra=self.extra,
            response_a=self.response_a,
            response_b=self.response_b,
            checklist=self.checklist,
            images=self.shown_images,
            metadata={k: v for k, v in self.metadata.items() if k == SAVED_WORKSPACE},
        )

    def as_written(self) -> "Item":
        """With the context as its cell spells it. Derived ids and labels hold for that too."""
        return replace(self, context=self.context_cell) if self.context_cell else self

    def content(self) -> dict[str, Any]:
        """The fields that a judge may see, as JSON data; absent ones are left out."""
        fields = {
            "query": None if self.query is None else as_json(self.query),
            "context": self.context,
            **{name: as_json(response) for name, response in self.responses.items()},
            "reference": self.reference,
            "tools": list(self.tools) or None,
            "files": dict(self.files) or None,
            "extra": dict(self.extra) or None,
            "checklist": [asdict(entry) for entry in self.checklist] or None,
            "images": [image.sha256 for image in self.shown_images] or None,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def fingerprint(self) -> str:
        """Equal for items that no judge can tell apart."""
        return digest(self.content())

    def texts(self) -> tuple[str, ...]:
        """The query, context, files and response, without their spacing and letter case."""
        files = "\n".join(self.files[path] for path in sorted(self.files))
        # A pair is the same evidence in either order.
        said = "\n".join(sorted(folded(as_text(part)) for part in self.responses.values()))
        asked = as_text(self.query) + self.attached
        return (*map(folded, (asked, self.context or "", files)), said)

    def hashes(self) -> frozenset[str]:
        """Short hashes, of which a copy of the item or another of its group shares one."""
        # Where each item is a group of its own, two files' equal ids need not mean one source.
        named = [self.texts(), *([self.group] if self.group not in ("", self.id) else [])]
        return frozenset(digest(part)[:12] for part in named)

    def handle(self) -> str:
        """An id that tells nothing, for raters who must not know whether the item was edited."""
        return HANDLE + self.fingerprint()[:16]

    def to_dict(self) -> dict[str, Any]:
        """The item as one line of an items file."""
        data = {"id": self.id, "group": self.group, **self.content()}
        if "images" in data:
            data["images"] = list(self.image_urls().values())
        if self.labels:
            data["labels"] = dict(self.labels)
        if self.labels or self.origin != "human":
            data["origin"] = self.origin
        if self.metadata:
            data["metadata"] = dict(self.metadata)
        if self.edit:
            data["edit"] = asdict(self.edit)
        return data
