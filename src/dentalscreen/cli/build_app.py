from pathlib import Path
from typing import Annotated

import typer


def build_app(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or an earlier build to update.")
    ],
    model: Annotated[Path | None, typer.Option(help="A model file of your own.")] = None,
    require_views: Annotated[
        str, typer.Option(metavar="VIEWS", help="Views that each person needs: front,upper or all.")
    ] = "",
) -> None:
    """Write the offline phone app as a static site. Needs npm."""
    from dentalscreen.screening import Screener
    from dentalscreen.survey import parse_views
    from dentalscreen.web.phone import build_site

    size = build_site(folder, Screener(model), required_views=parse_views(require_views))
    typer.echo(
        f"Wrote the app to {folder} ({size / 1e6:.1f} MB). Put it on any HTTPS host and open it "
        "once on each phone. After that it needs no network."
    )
