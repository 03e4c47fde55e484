"""Markers that put axcal's gates before a test. Runs without them load nothing else of axcal."""

from os import PathLike

import pytest

import axcal

_MARKERS = {
    "axcal_certified": ("verify", ("config",)),
    "axcal_pass_rate": ("grade", ("items", "min_pass_rate", "config")),
    "axcal_no_worse": ("compare", ("items", "new", "config")),
}
_PATHS = ("config", "items", "new", "labels", "output", "report")
_LEVELS = ("basic", "standard", "strict")
_PROBLEMS = pytest.StashKey[dict[str, str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("axcal")
    group.addoption("--axcal-min-level", choices=_LEVELS, help="A floor under every axcal marker.")
    group.addoption(
        "--axcal-allow-unlevelled",
        action="store_true",
        help="Under that floor, accept a certificate that rests on examples or a program's labels.",
    )


def pytest_configure(config: pytest.Config) -> None:
    for marker, (function, arguments) in _MARKERS.items():
        config.addinivalue_line(
            "markers",
            f"{marker}({', '.join(arguments)}, **options): fail unless `axcal.{function}` passes "
            "with these arguments; paths are relative to pytest's root folder",
        )


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    for marker in (marker for marker in item.iter_markers() if marker.name in _MARKERS):
        known = item.config.stash.setdefault(_PROBLEMS, {})
        if (key := repr((marker.name, marker.args, marker.kwargs))) not in known:
            known[key] = _problem(item.config, marker)
        if known[key]:
            pytest.fail(known[key], pytrace=False)


def _problem(config: pytest.Config, marker: pytest.Mark) -> str:
    from axcal.core.text import inert

    function, arguments = _MARKERS[marker.name]
    if len(marker.args) > len(arguments):
        return f"{marker.name} takes {', '.join(arguments)}; give other options by name"
    options = {"config": ".", **dict(zip(arguments, marker.args, strict=False)), **marker.kwargs}
    for name in _PATHS:
        if isinstance(options.get(name), str | PathLike):
            options[name] = config.rootpath / options[name]
    if isinstance(files := options.get("labels"), list | tuple):
        options["labels"] = [
            config.rootpath / f if isinstance(f, str | PathLike) else f for f in files
        ]
    if function == "grade" and options.get("min_pass_rate", options.get("min_score")) is None:
        return f"{marker.name} needs a min_pass_rate, such as 0.9, or a min_score"
    if function == "compare":
        options["no_worse"] = True
    if floor := config.getoption("axcal_min_level"):
        # A marker may ask for more than the command line does, and never for less.
        if options.get("min_level") not in _LEVELS[_LEVELS.index(floor) :]:
            options["min_level"] = floor
        options["allow_unlevelled"] = False
    if config.getoption("axcal_allow_unlevelled"):
        options["allow_unlevelled"] = True
    try:
        result = getattr(axcal, function)(**options)
    except axcal.AxcalError as error:
        return inert(f"axcal: {error}")
    return "" if result else repr(result)
