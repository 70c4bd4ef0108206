"""The kinds of failure that a provider can cause, each told with the provider's words and a remedy."""

import re
from functools import reduce

from addi_desktop.config.presets import sells_plans
from addi_desktop.config.types import Provider
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.masking import scrub

#: Each kind of failure: the status for it when the provider gave none, and what to tell the user.
KINDS: dict[str, tuple[int, Phrase]] = {
    "auth": (401, Phrase("Check the API key, and that it belongs to this address and region.")),
    "region": (403, Phrase("The provider does not serve this region or network. Check the network proxy.")),
    "billing": (402, Phrase("Top up the account or check its plan.")),
    "client_refused": (
        403,
        Phrase(
            "This plan admits only certain clients, and Addi never poses as one."
            " Use a key that is not tied to a client."
        ),
    ),
    "rate_limit": (429, Phrase("The rate limit was reached. Wait a moment and try again.")),
    "over_rate_limit": (
        429,
        Phrase(
            "This one request is over your account's rate limit for tokens, so waiting will not help."
            " Shorten the conversation, or have the limit raised."
        ),
    ),
    "overloaded": (503, Phrase("The provider is overloaded or down. Try again shortly, or pick another model.")),
    "unknown_model": (404, Phrase("Check the model id, and that your account may use this model.")),
    "wrong_address": (404, Phrase("Check the provider's address and protocol. Many addresses end in /v1.")),
    "redirect": (502, Phrase("Keys do not follow redirects. If you trust that address, enter it as the endpoint.")),
    "context_overflow": (400, Phrase("The conversation is too long for this model. Shorten it or start a new one.")),
    "content_filter": (400, Phrase("The provider's content filter stopped this request. Rephrase it.")),
    "no_vision": (400, Phrase("This model takes no images. Start a chat without them, and untick Vision in Addi.")),
    "no_tools": (400, Phrase("This model or server takes no tools. Turn them on there, or untick Tools in Addi.")),
    "rejected": (400, Phrase("The provider refused the request. Check the model's settings in Addi.")),
    "server_error": (502, Phrase("The provider failed while answering. Try again.")),
    "local_server": (502, Phrase("Nothing answers at this address. Start the local server, and check its port.")),
    "unknown_host": (502, Phrase("The host name was not found. Check the address and your network.")),
    "connection": (502, Phrase("The connection failed. Check your network, and whether it needs a proxy.")),
    "proxy": (502, Phrase("The network proxy failed. Check that it is running, and its address and password.")),
    "tls": (
        502,
        Phrase("TLS failed. Check http or https in the address, and that your system trusts the certificate."),
    ),
    "stalled": (504, Phrase("The provider went silent. Try again, or allow a longer silence in Addi's settings.")),
    "cut": (502, Phrase("The reply broke off before it was complete. Try again.")),
    "unreadable": (502, Phrase("The reply is not in the expected form. Check the provider's address and protocol.")),
    "bad_tool_call": (502, Phrase("The model wrote a tool call that cannot be used. Try again.")),
    "empty_reply": (
        502,
        Phrase("The model gave no answer, although it was asked again. Try again, or pick another model."),
    ),
}
_CAUSES = {
    "auth": Phrase("key refused"),
    "region": Phrase("region not served"),
    "billing": Phrase("no balance"),
    "client_refused": Phrase("client refused"),
    "rate_limit": Phrase("rate limited"),
    "over_rate_limit": Phrase("over the rate limit"),
    "overloaded": Phrase("overloaded"),
    "unknown_model": Phrase("unknown model"),
    "wrong_address": Phrase("wrong address"),
    "redirect": Phrase("redirected"),
    "context_overflow": Phrase("prompt too long"),
    "content_filter": Phrase("content refused"),
    "no_vision": Phrase("takes no images"),
    "no_tools": Phrase("takes no tools"),
    "rejected": Phrase("request refused"),
    "server_error": Phrase("server error"),
    "local_server": Phrase("not running"),
    "unknown_host": Phrase("host not found"),
    "connection": Phrase("no connection"),
    "proxy": Phrase("proxy failed"),
    "tls": Phrase("TLS failed"),
    "stalled": Phrase("no response"),
    "cut": Phrase("reply broke off"),
    "unreadable": Phrase("unreadable reply"),
    "bad_tool_call": Phrase("unusable tool call"),
    "empty_reply": Phrase("empty reply"),
    "model_not_found": Phrase("unknown model"),
    "invalid_input": Phrase("invalid request"),
    "too_large": Phrase("request too large"),
    "provider_off": Phrase("provider turned off"),
    "key_missing": Phrase("no key"),
    "keyring_locked": Phrase("keys locked"),
    "key_file_locked": Phrase("keys locked"),
    "guard_failed": Phrase("stopped by the output guard"),
    "paused": Phrase("Addi paused"),
    "internal": Phrase("internal error"),
}
_PLAN_BILLING = Phrase("Top up the account or check its plan. A coding plan's key needs that plan's address.")


#: Of Addi's own errors. What is neither the client's nor the provider's fault, such as a locked keyring, is a 503.
_STATUSES = {
    "invalid_input": 400,
    "invalid_token": 401,
    "forbidden": 403,
    "model_not_found": 404,
    "not_found": 404,
    "provider_off": 404,
    "too_large": 413,
    "internal": 500,
    "guard_failed": 502,
    "bad_tool_call": 502,
}
_PASSING = {
    *("rate_limit", "overloaded", "server_error", "cut", "stalled", "bad_tool_call"),
    *("connection", "unknown_host", "proxy"),
}


def status_of(error: AddiError) -> int:
    """Agents take only a 400 for an overflow."""
    if error.code == "context_overflow":
        return 400
    return error.status if isinstance(error, ProviderError) else _STATUSES.get(error.code, 503)


def may_pass(error: AddiError) -> bool:
    """Whether the same request may work later with nobody doing anything, so that a client does well to retry."""
    return error.code in _PASSING


def cause_of(code: str) -> Phrase | str:
    """A kind of failure in a word or two."""
    return _CAUSES.get(code) or code.replace("_", " ")


def cause_text(code: str) -> str:
    return str(cause_of(code))


class Fault(Exception):
    """A failure as a pure translator sees it. The transport adds whose it is."""

    def __init__(self, kind: str, words: str = "", status: int = 0, param: str = "", wait: float | None = None) -> None:
        super().__init__(kind)
        self.kind, self.words, self.status, self.param, self.wait = kind, words, status, param, wait


class ProviderError(AddiError):
    """`words` are the provider's own, masked. `wait` is how long it asked us to wait."""

    def __init__(self, provider: Provider, fault: Fault) -> None:
        words = scrub(fault.words, quoted=True)
        if re.search(r"(?i)<(html|head|body|!doctype)", words):
            words = re.sub(r"(?is)<(style|script)\b.*?(</\1>|$)|<[^<>]*>", " ", words)
        self.words = " ".join(words.split())
        self.param, self.wait = fault.param, fault.wait
        self.status = fault.status if fault.status >= 400 else KINDS[fault.kind][0]
        said = " ".join(filter(None, (f"HTTP {fault.status}" if fault.status >= 300 else "", self.words[:600])))
        said = said.replace(
            "](", "] ("
        )  # VS Code shows an error as Markdown, where this would make a link or an image.
        remedy = _PLAN_BILLING if fault.kind == "billing" and sells_plans(provider) else KINDS[fault.kind][1]
        if said:
            phrase = Phrase("{provider}: “{words}” — {remedy}", provider=provider.name, words=said, remedy=remedy)
        else:
            phrase = Phrase("{provider}: {remedy}", provider=provider.name, remedy=remedy)
        super().__init__(fault.kind, phrase)


class AllFailed(ProviderError):
    """Several ways were tried. It has the code of the first, and tells the cause of each."""

    def __init__(self, first: AddiError, causes: list[Phrase]) -> None:
        listed = reduce(lambda earlier, later: Phrase("{earlier}\n{later}", earlier=earlier, later=later), causes)
        AddiError.__init__(
            self, first.code, Phrase("Every model or key that was tried failed:\n{causes}", causes=listed)
        )
        self.words, self.param, self.wait, self.status = "", "", None, 503
        if isinstance(first, ProviderError):
            self.wait, self.status = first.wait, first.status
