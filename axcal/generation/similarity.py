"""How alike texts are, as a cosine: by their words and letters, or by a model's embeddings."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.utils.extmath import safe_sparse_dot

from axcal.core.errors import InputError, import_extra
from axcal.core.text import shorten

# Chinese, Japanese and Thai put no spaces between words, so there each pair of characters counts.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W_{_UNSPACED}]{{3,}})")
_BLOCK = 500
_BATCH = 32


def stems(text: str) -> list[str]:
    """The beginnings of the content words, so that "returns" meets "returned"."""
    words = (pair or word for pair, word in _WORD.findall(text.casefold()))
    return [word.removesuffix("s")[:5] for word in words if word not in ENGLISH_STOP_WORDS]


class Similarity:
    """TF-IDF. From `duplicate` up, two queries say the same; from `intent`, they want the same.

    A text is about another from `related` up.
    """

    name = "tf-idf"
    duplicate, intent, related = 0.6, 0.25, 0.1

    def __init__(self, duplicate: float | None = None):
        if duplicate is not None:
            if not 0 < duplicate <= 1:
                raise InputError(f"similarity is {duplicate}; expected above 0 and at most 1")
            self.duplicate = duplicate

    def rows(self, texts: Sequence[str], others: Sequence[str]) -> Iterator[NDArray[Any]]:
        """For each text, how near it is in subject to each of the others."""
        return self._rows(texts, others, analyzer=stems)

    def leaders(self, texts: Sequence[str], least: float) -> list[int]:
        """For each text, the index of the first of its kind, which may be its own.

        It follows the nearest earlier leader, so a chain of small changes is not one kind.
        """
        found: list[int] = []
        leads = np.zeros(len(texts), dtype=bool)
        for index, row in enumerate(self.wording(texts, texts)):
            nearest = int((row * leads).argmax())
            leads[index] = not (leads[nearest] and row[nearest] >= least - 1e-6)
            found.append(index if leads[index] else nearest)
        return found

    def wording(self, texts: Sequence[str], others: Sequence[str]) -> Iterator[NDArray[Any]]:
        """Like `rows`, but small words count too, and a typo costs little."""
        return self._rows(texts, others, analyzer="char_wb", ngram_range=(3, 4))

    def _rows(
        self, texts: Sequence[str], others: Sequence[str], **options: Any
    ) -> Iterator[NDArray[Any]]:
        vectors = self._vectors([*texts, *others], **options)
        left, right = vectors[: len(texts)], vectors[len(texts) :].T
        for start in range(0, len(texts), _BLOCK):
            yield from safe_sparse_dot(left[start : start + _BLOCK], right, dense_output=True)

    def _vectors(self, texts: list[str], **options: Any) -> Any:
        # The extra text keeps the vocabulary from being empty.
        return TfidfVectorizer(sublinear_tf=True, **options).fit_transform([*texts, "axcal"])[:-1]


class Embeddings(Similarity):
    """Mean-pooled token vectors of a Hugging Face model. The levels suit all-MiniLM-L6-v2."""

    duplicate, intent, related = 0.75, 0.5, 0.25

    def __init__(self, model: str, duplicate: float | None = None):
        super().__init__(duplicate)
        self.name = model
        self._known: dict[str, NDArray[Any]] = {}
        self._tokenizer, self._model = _load(model)

    def _vectors(self, texts: list[str], **options: Any) -> Any:
        new = sorted(set(texts) - self._known.keys(), key=len)
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            self._known.update(zip(batch, self._embed(batch), strict=True))
        return np.array([self._known[text] for text in texts])

    def _embed(self, texts: list[str]) -> Any:
        """A text too long for the model is read in pieces, and all of them count."""
        inputs = self._tokenizer(
            texts,
            padding=True,
            truncation=True,
            max_length=min(self._tokenizer.model_max_length, 256),
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        owners = inputs.pop("overflow_to_sample_mapping").numpy()
        tokens = self._model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
        sums = np.zeros((len(texts), tokens.shape[-1]), dtype=np.float32)
        np.add.at(sums, owners, tokens.sum(1).numpy())
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@cache
def _load(model: str) -> tuple[Any, Any]:
    import_extra("torch", "local")
    library = import_extra("transformers", "local")
    library.logging.disable_progress_bar()
    try:
        network = library.AutoModel.from_pretrained(model, trust_remote_code=False)
        tokenizer = library.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
    except Exception as error:  # The hub, the loaders and torch each have errors of their own.
        raise InputError(f"could not load the model {model}: {shorten(str(error), 400)}") from None
    return tokenizer, network.float().eval().requires_grad_(False)
