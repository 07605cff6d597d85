"""Open the port and serve until stopped."""

import signal
import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from dentalscreen.errors import InputError
from dentalscreen.web.server.tls import Certificate

LOOPBACK = "127.0.0.1"
EVERY_NETWORK = "0.0.0.0"


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), backlog=1024)
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be opened: {error.strerror}. Choose another with --port."
        ) from error
    # Accepted connections inherit this. Without it, each small answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: ASGIApp, listener: socket.socket, certificate: Certificate | None) -> None:
    config = uvicorn.Config(
        app,
        ssl_certfile=certificate.file if certificate else None,
        ssl_keyfile=certificate.key if certificate else None,
        # No request is logged, so neither is a token that someone put in an address by mistake.
        access_log=False,
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    # Uvicorn raises the signal that stopped it again, which would skip the caller's clean-up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
