"""The check of `Next:` commands, which `pytest --next-steps` makes, can fail."""

import os
import shutil

import click
import pytest
from support.next_steps import Step, commands_in, fault_of, parsed
from support.projects import Shop


def test_commands_are_found_with_or_without_backticks():
    assert commands_in("run `axcal plan`, then `axcal label --size 3`.") == [
        ["plan"],
        ["label", "--size", "3"],
    ]
    assert commands_in("edit it, then run axcal certify 'a b'") == [["certify", "a b"]]


def test_an_option_that_does_not_exist_is_a_fault():
    with pytest.raises(click.UsageError):
        parsed(["certify", "--no-such-option"])


@pytest.mark.parametrize(("place", "fails"), [("shop", False), ("elsewhere", True)])
def test_a_command_that_does_not_run_from_where_the_user_stands_is_a_fault(tmp_path, place, fails):
    folder = Shop(tmp_path / "shop").folder
    copy = shutil.copytree(folder, tmp_path / "copy")
    step = Step("Next: ...", ["lint", "--config", place], tmp_path, dict(os.environ), folder, copy)
    assert bool(fault_of(step)) == fails
