"""Who may call: programs on this machine that have the token, and no web page."""

import hmac
import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from addi_desktop.companion.address import CHALLENGE_HEADER, PROOF_HEADER, proof_of
from addi_desktop.config.home import Home
from addi_desktop.config.state import TOKEN_HEADER
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.server.replies import error_response, wire_at

#: Any port, because a forwarded one may have another number. The name is what stops DNS rebinding.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_TOKEN_HEADERS = ("x-api-key", TOKEN_HEADER)


class AccessCheck:
    def __init__(self, app: ASGIApp, home: Home) -> None:
        self._app, self._home = app, home

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._home.refresh()
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        own = (f"http://{name}:{scope['server'][1]}" for name in ("127.0.0.1", "localhost"))
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        offered = (bearer if scheme.lower() == "bearer" else "", *(headers.get(name, "") for name in _TOKEN_HEADERS))
        error = None
        if not _LOCAL_HOST.fullmatch(host) or (origin is not None and origin.lower() not in own):
            error = AddiError("forbidden", Phrase("Addi answers only programs on this computer."))
        elif not any(hmac.compare_digest(t.strip().encode(), self._home.state.value.token.encode()) for t in offered):
            phrase = Phrase("This is not Addi's token. Press Connect in Addi again, or use what addi token prints.")
            error = AddiError("invalid_token", phrase)
        if not error:
            return await self._app(scope, receive, send)
        refusal = error_response(error, wire=wire_at(scope["path"]))
        # By this a caller knows Addi from another program on its port, before it sends the token.
        if error.code == "invalid_token" and (challenge := headers.get(CHALLENGE_HEADER)):
            refusal.headers[PROOF_HEADER] = proof_of(self._home.state.value.token, scope["server"][1], challenge)
        return await refusal(scope, receive, send)
