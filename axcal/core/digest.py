"""Content hashes that are the same on every machine."""

import hashlib
import json

_compact = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: object) -> str:
    """The SHA-256 of JSON data, whatever its key order and the line ends inside its text."""
    text = _compact(value)
    # Escaped backslashes are set aside first, so that only real CR LF pairs are folded.
    text = text.replace("\\\\", "\0").replace("\\r\\n", "\\n")
    return hashlib.sha256(text.encode()).hexdigest()


def scrambled(digits: str, salt: str) -> str:
    """Digits from 0 to 3, changed so that no person can read them. Doing it twice undoes it.

    It keeps a verdict on a sealed item from being seen by accident, and is no secret.

    >>> scrambled("1111", "a"), scrambled(scrambled("1111", "a"), "a")
    ('3311', '1111')
    """
    noise = hashlib.shake_256(salt.encode()).digest(len(digits))
    return "".join(str(int(digit) ^ byte % 4) for digit, byte in zip(digits, noise, strict=True))
