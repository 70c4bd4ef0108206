"""Addresses of providers and proxies, as people paste them."""

import ipaddress
import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, urlsplit

from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.masking import HIDDEN

DIRECT = "direct"
MAX_LENGTH = 2000
#: `/models` is a route only after a version: on Azure it is part of the base.
_ROUTE = re.compile(
    r"(/chat/completions|/responses|/messages|(?:(?<=/v\d)|(?<=/v1beta))/models(/[^/]+:(stream)?generateContent)?|/)$",
    re.IGNORECASE,
)
_KEY_PARAMETER = re.compile(r"((api|subscription)[-_]?)?key|(access[-_]?)?token|secret|password", re.IGNORECASE)
#: A parameter that is named like a credential, or a step of the path that looks like a key.
_SECRET_PART = re.compile(
    r"[?&](?P<name>code|sig|[\w.-]*(?:auth|key|token|secret|passw|credential|signature)[\w.-]*)=(?P<value>[^&]{8,}|\*{4})"
    r"|(?<!/)/(?P<step>sk-[\w-]{16,}|\*{4})(?![^/?])",
    re.IGNORECASE,
)


def visible(text: str) -> str:
    """Pasted text without the invisible characters that web pages add, or space around it."""
    return (text if text.isascii() else "".join(c for c in text if unicodedata.category(c) != "Cf")).strip()


def clean_endpoint(text: str) -> str:
    """The base URL: no route, no trailing slash, and any query string kept."""
    text = "".join(unicodedata.normalize("NFKC", visible(text)).split())
    if not text:
        raise InvalidInput(Phrase("Enter the provider's address, such as https://api.example.com/v1."))
    if "://" not in text:
        host = _split(f"//{text}").hostname or ""
        address = _address(host)
        text = ("http://" if is_loopback(host) or (address and address.is_private) else "https://") + text
    url = _split(text)
    if url.scheme not in ("http", "https"):
        raise InvalidInput(Phrase("The address must start with http:// or https://."))
    query = parse_qsl(url.query)
    if "@" in url.netloc or any(_KEY_PARAMETER.fullmatch(name) for name, _ in query):
        raise InvalidInput(Phrase("The address holds a key or password. Put it in the key field or in a header."))
    path = url.path
    while route := _ROUTE.search(path):
        path = path[: route.start()]
    return url._replace(netloc=url.netloc.lower(), path=path, fragment="").geturl()


def address_secrets(url: str) -> dict[str, str]:
    """By their names in a keychain entry, and spelled as in the address."""
    return {name: url[start:end] for name, start, end in _secret_places(url)}


def with_address_secrets(url: str, values: Mapping[str, str]) -> str:
    for name, start, end in reversed(_secret_places(url)):
        url = url[:start] + values.get(name, url[start:end]) + url[end:]
    return url


def masked_address(url: str) -> str:
    return with_address_secrets(url, dict.fromkeys(address_secrets(url), HIDDEN))


@lru_cache(256)
def _secret_places(url: str) -> tuple[tuple[str, int, int], ...]:
    return tuple(_secret_parts(url))


def _secret_parts(url: str) -> Iterator[tuple[str, int, int]]:
    titles = list[str]()
    for part in _SECRET_PART.finditer(url):
        titles.append(title := (part["name"] or "sk-…").lower())
        yield f"address {titles.count(title)} {title}", *part.span("value" if part["name"] else "step")


def clean_proxy(text: str) -> str:
    """Blank for the system's proxy, `direct` for none, or a URL."""
    text = visible(text)
    if text.lower() in ("", DIRECT):
        return text.lower()
    url = _split(text if "://" in text else f"http://{text}")
    if url.scheme not in ("http", "https", "socks5", "socks5h"):
        raise InvalidInput(Phrase("A proxy address must start with http://, https:// or socks5://."))
    return f"{url.scheme}://{url.netloc}"


@lru_cache(maxsize=1024)
def origin(url: str) -> str:
    """Scheme, host and port: what a secret is bound to."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return url and f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{port}"


@lru_cache(256)
def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


@lru_cache(256)
def is_loopback(host: str) -> bool:
    if address := _address(host):
        return address.is_loopback or address.is_unspecified
    return f".{host.rstrip('.')}".endswith(".localhost") or re.fullmatch(r"127(\.\d+){1,2}", host) is not None


def refuse_own_address(url: str, own_port: int) -> None:
    if is_loopback(host_of(url)) and origin(url).endswith(f":{own_port}"):
        raise InvalidInput(Phrase("{url} is Addi's own address. Enter the provider's address instead.", url=url))


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _split(text: str) -> SplitResult:
    try:
        url = urlsplit(text)
        host = (url.hostname or "").encode("idna").decode()
        if (
            url.port != 0
            and len(text) <= MAX_LENGTH
            and text.isprintable()
            and (_address(host) or re.fullmatch(r"[\w.-]+", host))
        ):
            return url
    except ValueError:
        pass
    raise InvalidInput(Phrase("The address has no valid host name and port. Fill in any part in braces."))
