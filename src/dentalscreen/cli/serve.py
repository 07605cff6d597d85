import os
from io import StringIO
from pathlib import Path
from typing import Annotated

import typer

from dentalscreen.errors import InputError


def serve(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The survey folder. It is made if it is new.")
    ],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    lan: Annotated[
        bool, typer.Option("--lan", help="Let phones on this network in, over TLS.")
    ] = False,
    address: Annotated[
        str | None, typer.Option(help="With --lan: listen on this one IPv4 address only.")
    ] = None,
    cert: Annotated[
        Path | None, typer.Option(help="A PEM certificate. Without one, --lan makes its own.")
    ] = None,
    key: Annotated[Path | None, typer.Option(help="The certificate's private key.")] = None,
    model: Annotated[Path | None, typer.Option(help="A model file of your own.")] = None,
) -> None:
    """Capture and review photos in a browser, and serve the HTTP API.

    The token is random, or the value of DENTALSCREEN_TOKEN.
    """
    from dentalscreen.reports import write_outputs
    from dentalscreen.screening import Screener
    from dentalscreen.survey import Survey, check_model
    from dentalscreen.web.server import Tokens, create_app
    from dentalscreen.web.server.addresses import lan_addresses
    from dentalscreen.web.server.listening import EVERY_NETWORK, LOOPBACK, listen, run
    from dentalscreen.web.server.tls import Certificate, own_certificate

    if address and not lan:
        raise InputError("--address needs --lan.")
    if key and not cert:
        raise InputError("--key needs --cert.")
    chosen_token = os.environ.get("DENTALSCREEN_TOKEN")
    tokens = Tokens.make(chosen_token)
    screener = Screener(model)
    check_model(screener.model)
    listener = listen((address or EVERY_NETWORK) if lan else LOOPBACK, port)
    one_address = listener.getsockname()[0].replace(EVERY_NETWORK, "")
    addresses = [one_address] if one_address else lan_addresses()

    certificate = Certificate(cert, key) if cert else None
    if lan and not certificate:
        # Not in the survey folder, which gets copied and handed on.
        certificate = own_certificate(Path(typer.get_app_dir("dentalscreen")), addresses)
    if certificate:
        certificate.check()

    def site(host: str) -> str:
        return f"{'https' if certificate else 'http'}://{host}:{listener.getsockname()[1]}/"

    with listener, Survey(folder, create=True) as survey:
        app = create_app(survey, screener, tokens)
        if lan:
            _invite_phones([f"{site(host)}#token={tokens.capture}" for host in addresses])
        if certificate and not cert:
            typer.echo(
                "Browsers warn once about this computer's own certificate. Go on if its "
                f"SHA-256 fingerprint is:\n  {certificate.fingerprint}\n"
            )
        here = site(one_address or LOOPBACK)
        shown = "$DENTALSCREEN_TOKEN" if chosen_token else tokens.full
        typer.echo(
            f"Capture, review and downloads. Keep this link to yourself:\n  {here}#token={shown}\n"
            f"API reference: {here}docs\nSurvey: {folder}. Stop with Ctrl+C."
        )
        run(app, listener, certificate)
        typer.echo("Updating the tables and the report in the survey folder.")
        write_outputs(survey)


def _invite_phones(links: list[str]) -> None:
    import segno

    if not links:
        typer.echo("This computer is on no network. Join the phones' Wi-Fi, then start again.\n")
        return
    typer.echo("Phones: scan this. It lets them add people and photos, but not see the survey.")
    code = StringIO()
    segno.make(links[0], micro=False).terminal(code, border=2, compact=True)
    for line in code.getvalue().splitlines():
        typer.secho(line, fg="bright_white", bg="black")  # A light theme would invert it.
    typer.echo("  " + "\n  or ".join(links) + "\n")
