"""What the scheduler needs of a judge that is made of other judges."""

from abc import abstractmethod
from collections.abc import Generator, Sequence
from typing import Any, TypeAlias

from pydantic import Field

from axcal.judges.base import Answer, Call, Judge

Answers: TypeAlias = list[Answer | None]
Steps: TypeAlias = Generator[list[tuple[Judge, list[Call]]], list[Answers], Answers]


class CombinedJudge(Judge):
    """Its members' calls are stored and priced like any others."""

    members: tuple[Any, ...] = Field(min_length=1)

    @abstractmethod
    def seat(self, members: Sequence[tuple[str, Judge]]) -> None:
        """Take the judges that `members` describes, each with its name."""

    @abstractmethod
    def steps(self, calls: Sequence[Call]) -> Steps:
        """Yields members with their calls, is sent their answers, and returns its own.

        When only the store is asked, an answer that it lacks is None, and so is any that needs it.
        """

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        raise NotImplementedError("the scheduler asks each member, through `steps`")
