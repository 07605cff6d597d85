"""Who may call the API.

A token travels only in the `Authorization` header. Links carry it after the `#`, which browsers
never send, and there are no cookies, so another website has nothing to borrow.
"""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Literal, Self

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dentalscreen.errors import InputError

MAX_UPLOAD_MB = 64
MAX_UPLOAD_BYTES = MAX_UPLOAD_MB * 1_000_000
HEALTH_PATH = "/api/health"

_ANSWER_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}

Role = Literal["full", "capture"]


@dataclass(frozen=True, repr=False)
class Tokens:
    """`full` may do everything. `capture`, the one in the QR code, may only add."""

    full: str
    capture: str

    @classmethod
    def make(cls, chosen: str | None = None) -> Self:
        """Random tokens, or a chosen one and a capture token that always follows from it."""
        full = chosen or secrets.token_urlsafe(24)
        if not all("!" <= character <= "~" for character in full):
            raise InputError("The token must be ASCII letters, digits or signs, with no spaces.")
        # A slow hash, so that whoever sees the QR code cannot work back to a weak chosen token.
        capture = hashlib.scrypt(full.encode(), salt=b"capture", n=2**14, r=8, p=1, dklen=16)
        return cls(full, capture.hex())

    def role(self, authorization: str) -> Role | None:
        scheme, _, token = authorization.partition(" ")
        given = token.strip().encode() if scheme.lower() == "bearer" else b""
        if secrets.compare_digest(given, self.full.encode()):
            return "full"
        return "capture" if secrets.compare_digest(given, self.capture.encode()) else None


class Gate:
    """Turns API requests away on their headers alone, before any of the body is read."""

    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self.app = app
        self.tokens = tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ANSWER_HEADERS)
            await send(message)

        is_api = scope["type"] == "http" and scope["path"].startswith("/api/")
        refusal = self._refusal(scope) if is_api else None
        await (refusal or self.app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        scope["role"] = self.tokens.role(headers.get("authorization", ""))
        if scope["role"] is None and scope["path"] != HEALTH_PATH:
            detail = "This needs a token, sent as 'Authorization: Bearer TOKEN'."
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
            return JSONResponse({"detail": "Other websites may not call this server."}, 403)
        if int(headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
            detail = f"The upload is too large: the limit is {MAX_UPLOAD_MB} MB."
            return JSONResponse({"detail": detail}, 413)
        return None


async def require_full_token(request: Request) -> None:
    if request.scope["role"] != "full":
        raise HTTPException(403, "This token can add people and photos, but not see the survey.")
