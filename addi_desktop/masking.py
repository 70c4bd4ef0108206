"""Keeps secrets out of whatever is shown or logged."""

import json
import re
from urllib.parse import quote

HIDDEN = "****"

_masks: dict[str, str] = {}


def mask(secret: str) -> str:
    if len(secret) >= 16:
        return f"{secret[:4]}***{secret[-4:]}"
    return HIDDEN + secret[-4:] if len(secret) >= 8 else HIDDEN


def remember(*secrets: str) -> None:
    """From now on `scrub` masks these, also as they appear in JSON or a URL, and without their `Bearer`."""
    for secret in (secret for secret in secrets if secret and secret not in _masks):
        bare = re.sub(r"(?i)^(bearer|basic|token)\s+", "", secret)
        if bare and bare not in _masks:
            escaped = json.dumps(bare)[1:-1]
            _masks.update(dict.fromkeys((bare, escaped, escaped.replace("/", "\\/"), quote(bare, "")), mask(bare)))


def scrub(text: str, quoted: bool = False) -> str:
    """A short secret, such as a local server's dummy key, is masked only in text `quoted` from a request or reply."""
    for secret in sorted(_masks.copy(), key=len, reverse=True):
        if len(secret) >= 8:
            text = text.replace(secret, _masks[secret])
        elif quoted and secret in text:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", HIDDEN, text)
    return text
