"""The screening station: the HTTP API, and the capture, review and summary pages."""

from dentalscreen.web.server.access import Tokens
from dentalscreen.web.server.app import create_app

__all__ = ["Tokens", "create_app"]
