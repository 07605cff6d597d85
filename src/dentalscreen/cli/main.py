"""The `dentalscreen` command. Each module imports what it needs only when it runs."""

import typer

from dentalscreen.cli import audit, build_app, erase, evaluate, export, screen, serve, train
from dentalscreen.cli.messages import explained

app = typer.Typer(
    help="Screen photos of teeth for caries, calculus and discoloration. "
    "A screening aid: not a diagnosis and not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command, extra in (
    (screen.screen, None),
    (serve.serve, "serve"),
    (export.export, None),
    (erase.erase, None),
    (audit.audit, "train"),
    (train.train, "train"),
    (evaluate.evaluate, "train"),
    (build_app.build_app, None),
):
    app.command()(explained(command, extra=extra))
