"""Ed25519 signatures over a certificate's digest, with keys in PEM files."""

import base64
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError, import_extra

_PURPOSE = b"axcal certificate "


def signer(key_file: Path) -> Callable[[str], str]:
    """A function from a digest to its signature."""
    key = _load(key_file, private=True)
    return lambda digest: base64.b64encode(key.sign(_PURPOSE + digest.encode())).decode()


def verifier(key_files: Sequence[Path]) -> Callable[[str, str | None], bool]:
    """A function that tells whether one of these public keys signed a digest."""
    keys = [_load(file, private=False) for file in key_files]
    invalid = import_extra("cryptography.exceptions", "signing").InvalidSignature

    def trusted(digest: str, signature: str | None) -> bool:
        for key in keys:
            try:
                key.verify(base64.b64decode(signature or ""), _PURPOSE + digest.encode())
            except (invalid, ValueError):
                continue
            return True
        return False

    return trusted


def _load(file: Path, *, private: bool) -> Any:
    pem = import_extra("cryptography.hazmat.primitives.serialization", "signing")
    ed25519 = import_extra("cryptography.hazmat.primitives.asymmetric.ed25519", "signing")
    if "-----BEGIN" in str(file):
        raise InputError("a key was given in place of the path to its file; save it to a file")
    try:
        data = file.read_bytes()
        key = pem.load_pem_private_key(data, None) if private else pem.load_pem_public_key(data)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except (TypeError, ValueError):
        key = None
    if not isinstance(key, ed25519.Ed25519PrivateKey | ed25519.Ed25519PublicKey):
        wanted = "an unencrypted Ed25519 private" if private else "an Ed25519 public"
        raise InputError(f"{file}: not {wanted} key in PEM form")
    return key
