"""How much axcal reads. docs/reference/files.md states these figures."""

from axcal.core.errors import InputError

MB = 1_000_000

SETTINGS_BYTES = 2 * MB  # A config, a rubric or a recipe file.
SETTINGS_VALUES = 100_000  # With every YAML alias written out.
WHOLE_BYTES = 200 * MB  # What has to be in memory at once: JSON, and an unpacked zip member.
STREAMED_BYTES = 10_000 * MB  # CSV, TSV, JSONL and Parquet.
ROW_GROUP_BYTES = 1_000 * MB  # Of Parquet, with each repeated value written out.
JSON_VALUES = 20_000_000  # Counted by brackets and commas, before any is built.
ANY_ENCODING_BYTES = 30 * MB  # Larger text files have to be UTF-8.
ROW_CHARACTERS = 10 * MB
COLUMNS = 2_000
DEPTH = 100
IMAGE_BYTES = 20 * MB
IMAGE_SIDE = 8_000
IMAGES_AN_ITEM = 100

TOO_DEEP = f"nested more than {DEPTH} levels deep, which is the limit"
TOO_LONG = f"longer than the limit of {ROW_CHARACTERS:,} characters for one row"


def check_bytes(name: object, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{name}: {size / MB:,.1f} MB is over the limit of {limit // MB:,} MB "
            "for this kind of file; split it"
        )


def check_value(place: str, value: object, most: int = ROW_CHARACTERS) -> None:
    """Refuse data that is nested too deeply, holds itself, or has over `most` characters."""
    level, size = [value], 0
    for _ in range(DEPTH + 1):
        below: list[object] = []
        for part in level:
            if isinstance(part, str):
                size += len(part)
            elif isinstance(part, dict | list | tuple):
                size += len(part)
                below.extend(part.values() if isinstance(part, dict) else part)
            if size > most:
                raise InputError(f"{place}: {TOO_LONG}")
        if not below:
            return
        level = below
    raise InputError(f"{place}: {TOO_DEEP}")


def check_format(place: str, found: object, newest: int = 1) -> None:
    """Refuse a stored format from a later axcal, which this one might misread."""
    if str(found).isdecimal() and int(str(found)[:9]) > newest:
        raise InputError(
            f"{place}: format {found} is newer than this axcal reads (up to {newest}); "
            "upgrade axcal"
        )
