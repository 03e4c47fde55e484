"""Keys and tokens: getting them, and keeping them out of what is shown or stored."""

import hashlib
import os
import re
import threading
from collections.abc import Iterable, Mapping
from typing import Any

from axcal.core.errors import InputError, RunStoppedError, import_extra
from axcal.core.text import shorten

_KEY_SHAPED = re.compile(r"\bsk-[\w*.-]{8,}|(?<=Bearer )[\w.~+/=-]{8,}|(?<=://)[^/\s@]+(?=@)")
_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")

OPENAI_SCOPE = "https://cognitiveservices.azure.com/.default"
FOUNDRY_SCOPE = "https://ai.azure.com/.default"
_SECRET_NAME = re.compile(
    r"(?i)(^|_)((secret|password|passwd|credentials?|(api|access|private)_?key)(_|$)"
    r"|(key(_id)?|\w*token|proxy|pass|pwd|pat|jwt|auth|authorization|cookie|signature|dsn"
    r"|connection_string)(_?\d+|_(prod\w*|dev|test|staging|ci|file|path))?$)"
)
_CREDENTIAL = re.compile(r"(?i)(bearer|basic|token) |sk-")


def names_a_secret(name: str) -> bool:
    """Whether a variable, header or file gives access to a service, and so may rotate.

    >>> [names_a_secret(n) for n in ("X-Api-Key", "HF_TOKEN", "MAX_TOKENS", "KEY_WORDS")]
    [True, True, False, False]
    """
    return bool(_SECRET_NAME.search(name.replace("-", "_")))


def salted_hash(value: str | None, salt: str) -> str:
    """Stands for a value from the environment, the same in any checkout. None is `unset`."""
    if value is None:
        return "unset"
    return hashlib.pbkdf2_hmac("sha256", os.fsencode(value), salt.encode(), 2000, 12).hex()


def header_hashes(headers: Mapping[str, str], ignore: Iterable[str], salt: str) -> dict[str, str]:
    """A hash of each header that is no secret, since a gateway may pick the model by one."""
    hashes, ignored = {}, set(map(str.lower, ignore))
    for name, text in headers.items():
        secret = _CREDENTIAL.match(text) or any(
            map(names_a_secret, [name, *_VARIABLE.findall(text)])
        )
        if not (secret or name.lower() in ignored):
            value = _VARIABLE.sub(lambda found: os.environ.get(found[1], "").strip(), text).strip()
            hashes[name.lower()] = salted_hash(value, f"{salt} {name.lower()}")
    return hashes


def scrub(text: str, key: str = "") -> str:
    """Take out the key, any other in the environment, and whatever is shaped like one."""
    for name, value in os.environ.items():
        if name.endswith(("_KEY", "_TOKEN", "_SECRET", "_PASSWORD")):
            text = without_key(text, value.strip())
    return _KEY_SHAPED.sub("[key]", without_key(text, key))


def without_key(text: str, key: str) -> str:
    # A local server's dummy key, such as "none", is an ordinary word and no secret.
    return text.replace(key, "[key]") if len(key) >= 8 else text


def read_key(variable: str) -> str:
    """The key in an environment variable. No message repeats what may be a key."""
    key = os.environ.get(variable, "").strip()
    if not key and not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", variable):
        raise InputError("`api_key_env` must name an environment variable that is set, not a key")
    if not key:
        raise InputError(f"no key: set {variable}, or name another variable in `api_key_env`")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a line break or other character that no key has")
    return key


def fill_headers(headers: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The headers with each `${NAME}` replaced from the environment, and the values put in."""
    filled, values = {}, []
    for name, text in headers.items():
        for variable in _VARIABLE.findall(text):
            if not (value := os.environ.get(variable, "").strip()):
                raise InputError(f"the header {name} needs the variable {variable}; set it")
            values.append(value)
        if "${" in _VARIABLE.sub("", text):
            raise InputError(f"the header {name}: write a variable as ${{NAME}}")
        filled[name] = _VARIABLE.sub(lambda found: os.environ[found[1]].strip(), text).strip()
        if not (filled[name].isascii() and filled[name].isprintable()):
            raise InputError(f"the header {name} holds a line break, or a letter outside ASCII")
    return filled, values


class AzureSignIn:
    """Bearer tokens from `DefaultAzureCredential`. azure-identity keeps and renews them."""

    def __init__(self, scope: str):
        identity = import_extra("azure.identity", "azure")
        self._provider = identity.get_bearer_token_provider(
            identity.DefaultAzureCredential(), scope
        )
        self._scope = scope
        self._lock = threading.Lock()  # Calls that start together sign in once.

    async def token(self) -> str:
        import asyncio  # Late, as `verify` loads this module and has no need of it.

        return await asyncio.to_thread(self._token)

    def _token(self) -> str:
        try:
            with self._lock:
                return str(self._provider())
        except Exception as error:
            raise RunStoppedError(
                f"could not sign in to Azure: {shorten(str(error), 400)}\n"
                "Run `az login`, or set AZURE_CLIENT_ID, AZURE_TENANT_ID and a client secret."
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return AzureSignIn, (self._scope,)
