"""What stands between the browser and Streamlit: a cookie that tells visitors apart, and a check on who connects."""

from __future__ import annotations

import re
import secrets
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cnviz.ui.launch import is_shared

COOKIE = "cnviz_visitor"
SECRET = re.compile(r"[0-9a-f]{32}")


class _Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        origin = request.headers.get("origin")
        if scope["type"] == "websocket" and origin and urlsplit(origin).netloc != request.headers.get("host"):
            # Another site's page. Streamlit would ask an outside service for this machine's address before refusing.
            return await send({"type": "websocket.close", "code": 1008})

        if scope["type"] == "http" and request.url.path == "/lattice":  # Streamlit serves its first page only at /
            return await RedirectResponse(f"/?{request.url.query}")(scope, receive, send)

        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers, secret = MutableHeaders(scope=message), request.cookies.get(COOKIE, "")
                if headers.get("content-type", "").startswith("text/html"):
                    secret = secret if SECRET.fullmatch(secret) else secrets.token_hex(16)
                    headers.append("set-cookie", f"{COOKIE}={secret}; Path=/; Max-Age=34560000; HttpOnly; SameSite=Lax")
            await send(message)

        return await self.app(scope, receive, with_cookie if is_shared() else send)


MIDDLEWARE = [Middleware(_Gate)]


def on_error(error: Exception) -> bool:
    st.error("cnviz hit a fault of its own. Your files and edits are kept, and the terminal has the details.")
    return True
