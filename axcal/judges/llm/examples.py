"""What tuning adds to an LLM judge's system message: guidance, and labelled examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from axcal.core.items import Item
from axcal.core.verdicts import TRUTHS, Truth
from axcal.judges.llm.built_in import BUILT_IN, DEFAULT, BuiltInPrompt
from axcal.judges.llm.prompting import fence, fenced_item
from axcal.judges.outcomes import shown_text


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    """An item, its label for one criterion, and the rater's note on why."""

    item: Item
    criterion: str
    truth: Truth
    note: str = ""

    def text(
        self, words: BuiltInPrompt = BUILT_IN[DEFAULT], answers: Mapping[Truth, str] | None = None
    ) -> str:
        """As the judge is shown it. `answers` are the words of a team's own reply format."""
        subject = f"the criterion {self.criterion}" if answers is None else "the standard"
        label = words.example_labels[TRUTHS.index(self.truth)].format(subject)
        if answers and self.truth in answers:
            label += words.right_answer.format(answers[self.truth])
        parts = [fenced_item(shown_text(self.item)), fence("label", label)]
        if self.note:
            parts.append(fence("note", self.note))
        return fence("example", "\n\n".join(parts))


def teaching(words: BuiltInPrompt, guidance: str, examples: Sequence[str]) -> str:
    """The text that follows the system message; empty when there is nothing to teach."""
    parts = [f"{words.guidance}\n{guidance.strip()}"] if guidance.strip() else []
    if examples:
        parts += [words.examples, *examples, words.after_examples]
    return "\n\n".join(parts)
