"""A small Hugging Face model as a judge: natural language inference, or a yes/no question."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, ValidationInfo, field_validator

from axcal.core.digest import digest
from axcal.core.errors import InputError, import_extra
from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.rubric import Criterion
from axcal.core.settings import folder_of
from axcal.core.text import shorten
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, ComputedJudge
from axcal.judges.outcomes import scored
from axcal.judges.paths import digest_files

_QUESTION = """\
Context: {source}

Response: {response}

Is this true of the response? {criterion}
Answer yes or no."""
_SMALLEST_CHUNK = 64
# Special tokens, and the few more that a chunk can gain when it is tokenized by itself.
_SPARE_TOKENS = 12

Inputs = list[tuple[str, ...]]

_BATCH_TOKENS = 2048
_USUAL_LIMIT = 512


class LocalJudge(ComputedJudge):
    """The score is P(entailment) or P(yes). Over a long source, it is that of the best chunk."""

    model: str = Field(min_length=1, description="A name on the Hugging Face hub, or a folder.")
    revision: str | None = Field(default=None, description="The commit, tag or branch to load.")
    label: str | None = Field(
        default=None, description="A classifier's class that means supported; else `entailment`."
    )
    device: str = Field(default="cpu", description="The torch device, such as `cuda` or `mps`.")
    max_input_tokens: int | None = Field(
        default=None,
        ge=2 * _SMALLEST_CHUNK,
        description="The most that the model reads at once; by default its own limit.",
    )
    threshold: Annotated[float, Field(gt=0, le=1)] | Literal["tuned"] = Field(
        default=0.5, description="The lowest probability that passes, or `tuned`."
    )
    concurrency: int = Field(default=1, ge=1, description="Batches in flight.")

    tunable: ClassVar[bool] = True

    @field_validator("model")
    @classmethod
    def _folder_or_name(cls, model: str, info: ValidationInfo) -> str:
        folder = folder_of(info) / Path(model).expanduser()
        return str(folder.resolve()) if folder.is_dir() else model

    def identity(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "model": self._name,
            "revision": self.revision,
            "label": self.label,
            "max_input_tokens": self.max_input_tokens,
            "prompt": digest(_QUESTION),
            "version": 1,
        }

    def prepare(self) -> None:
        self._scorer()

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        # In the loop's pool, which is joined at exit: torch aborts if it is cut off mid-batch.
        return await asyncio.to_thread(self._answer, calls)

    def _answer(self, calls: Sequence[Call]) -> list[Answer]:
        scorer = self._scorer()
        with scorer.lock:
            plans = [
                {c.id: self._plan(scorer, call.item, c) for c in call.criteria} for call in calls
            ]
            wanted = [p for plan in plans for p in plan.values() if isinstance(p, list)]
            inputs = list(dict.fromkeys(one for several in wanted for one in several))
            scores = dict(zip(inputs, scorer.probabilities(inputs), strict=True))

        def verdict(plan: Inputs | Verdict) -> Verdict:
            if isinstance(plan, Verdict):
                return plan
            best = max(scores[one] for one in plan)
            if not 0 <= best <= 1:
                return Verdict("error", reason=f"the model gave {best} as a probability")
            reason = f"P({'entailment' if scorer.is_nli else 'yes'}) = {best:.3f}"
            chunked = f", the best of {len(plan)} chunks of the source" if len(plan) > 1 else ""
            return scored(self, best, reason + chunked)

        model = f"{self._name}@{scorer.revision}" if scorer.revision else self._name
        return [
            Answer(verdicts={id: verdict(p) for id, p in plan.items()}, model=model)
            for plan in plans
        ]

    def _plan(self, scorer: "Scorer", item: Item, criterion: Criterion) -> Inputs | Verdict:
        """What to give the model for one verdict, or the verdict if it cannot be asked."""
        grounding = scorer.is_nli or criterion.dimension in (None, "groundedness")
        if grounding:
            source, response = item.context or item.source, item.text
        else:
            source = "\n\n".join(filter(None, [item.context, as_text(item.query)]))
            response = as_text(item.response)
        if scorer.is_nli and not source.strip():
            return Verdict("error", reason="the item has no context, query or tool result")
        if scorer.is_nli and not response.strip():
            return Verdict("skip", reason="the response says nothing")

        def given(part: str) -> tuple[str, ...]:
            if scorer.is_nli:
                return part, response
            text = criterion.wording()["text"]
            return (_QUESTION.format(source=part, response=response, criterion=text),)

        limit = self.max_input_tokens or scorer.limit
        room = limit - scorer.count("".join(given(""))) - _SPARE_TOKENS
        if scorer.count(source) <= room:
            return [given(source)]
        # One chunk can show that a response is supported, but not that it is, say, complete.
        if room < _SMALLEST_CHUNK or not grounding:
            return Verdict("error", reason=f"too long for a model that reads {limit:,} tokens")
        return [given(chunk) for chunk in scorer.chunks(source, room)]

    def _scorer(self) -> "Scorer":
        return load_scorer(self.model, self.revision, self.device, self.label, self._name)

    @cached_property
    def _name(self) -> str:
        """The name on the hub, or a folder's name with the hash of its files."""
        folder = Path(self.model)
        if not (folder.is_absolute() and folder.is_dir()):
            return self.model
        return f"{folder.name}@{digest(digest_files([folder]))[:40]}"


class Scorer:
    """An NLI classifier, or a text-to-text model that is asked a question of yes or no.

    Hold `lock` while using it: a tokenizer cannot serve two threads.
    """

    def __init__(self, source: str, revision: str | None, device: str, label: str | None):
        self._torch = import_extra("torch", "local")
        library = import_extra("transformers", "local")
        library.logging.disable_progress_bar()
        self.revision: str | None = None
        if not Path(source).is_dir():
            # The hub's cache keeps each commit's files in a folder named for that commit.
            file = library.utils.cached_file(source, "config.json", revision=revision)
            self.revision = Path(file).parent.name
        options = {"revision": self.revision, "trust_remote_code": False}
        config = library.AutoConfig.from_pretrained(source, **options)
        self.is_nli = any(a.endswith("SequenceClassification") for a in config.architectures or ())
        if not (self.is_nli or config.is_encoder_decoder):
            raise InputError(
                f"{source} is neither a classifier nor a text-to-text model; "
                "serve a chat model, and use `kind: openai`"
            )
        self._tokenizer = library.AutoTokenizer.from_pretrained(source, **options)
        if self.is_nli:
            loader, self._good = library.AutoModelForSequenceClassification, _label(config, label)
        else:
            loader = library.AutoModelForSeq2SeqLM
            self._answers = [self._encode(word)[0] for word in ("yes", "Yes", "no", "No")]
        self._model = loader.from_pretrained(source, **options).float().to(device).eval()
        # A tokenizer that knows no limit reports an astronomical one.
        stated = self._tokenizer.model_max_length
        self.limit: int = stated if stated < 10**6 else _USUAL_LIMIT
        self.lock = threading.Lock()

    def count(self, text: str) -> int:
        return len(self._encode(text))

    def chunks(self, text: str, size: int) -> list[str]:
        """Pieces of about `size` tokens that cover the text and overlap by a quarter."""
        spans = self._tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        if len(spans) <= size:
            return [text]
        starts = [*range(0, len(spans) - size, size - size // 4), len(spans) - size]
        return [text[spans[start][0] : spans[start + size - 1][1]] for start in starts]

    def probabilities(self, inputs: Sequence[tuple[str, ...]]) -> list[float]:
        """P(entailment) for each (premise, hypothesis), or P(yes) for each (question,)."""
        encoded = [self._tokenizer(*texts, verbose=False) for texts in inputs]
        scores = [0.0] * len(inputs)
        for batch in _by_length([len(one["input_ids"]) for one in encoded]):
            tensors = self._tokenizer.pad([encoded[i] for i in batch], return_tensors="pt")
            with self._torch.inference_mode():
                results = self._forward(tensors.to(self._model.device), len(batch))
            for index, score in zip(batch, results.tolist(), strict=True):
                scores[index] = score
        return scores

    def _forward(self, tensors: Any, count: int) -> Any:
        if self.is_nli:
            logits = self._model(**tensors).logits
            return (
                logits.sigmoid()[:, 0]
                if logits.shape[1] == 1
                else logits.softmax(-1)[:, self._good]
            )
        start = self._model.config.decoder_start_token_id
        opening = self._torch.full((count, 1), start, device=self._model.device)
        logits = self._model(**tensors, decoder_input_ids=opening, use_cache=False).logits
        return logits[:, 0, self._answers].softmax(-1)[:, :2].sum(-1).clamp(max=1)

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])


@lru_cache(maxsize=2)
def load_scorer(
    source: str, revision: str | None, device: str, label: str | None, name: str
) -> Scorer:
    """Load a model once for the process. `name` changes with a folder's files, forcing a reload."""
    try:
        return Scorer(source, revision, device, label)
    except InputError:
        raise
    except Exception as error:  # The hub, the loaders and torch each have errors of their own.
        raise InputError(f"could not load the model {name}: {shorten(str(error), 400)}") from None


def _label(config: Any, label: str | None) -> int:
    names = {str(name).lower(): int(index) for index, name in config.id2label.items()}
    wanted = (label or "entailment").lower()
    if wanted not in names:
        raise InputError(
            f"the model has no class {wanted!r}; "
            f"set `label` to the one that means supported: {', '.join(names)}"
        )
    return names[wanted]


def _by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Batches of inputs of like length, so that little time goes on padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
