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

app.command()(explained(screen.screen))
app.command()(explained(serve.serve, extra="serve"))
app.command()(explained(export.export))
app.command()(explained(erase.erase))
app.command()(explained(audit.audit, extra="train"))
app.command()(explained(train.train, extra="train"))
app.command()(explained(evaluate.evaluate, extra="train"))
app.command()(explained(build_app.build_app))
