"""Turn failures that the user can fix into one line and exit status 2."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import typer

from dentalscreen.errors import InputError

P = ParamSpec("P")


def explained(command: Callable[P, None], *, extra: str | None = None) -> Callable[P, None]:
    """Wrap a command whose further packages, if any, come with the named extra."""

    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            return command(*args, **kwargs)
        except BrokenPipeError:
            raise  # Typer ends quietly when the reader of a pipe has gone.
        except (InputError, OSError) as error:
            message = str(error)
        except ModuleNotFoundError as error:
            if extra is None:
                raise
            message = (
                f"this command needs the '{extra}' extra ({error.name} is missing). "
                f'In the dentalscreen folder, run: pip install ".[{extra}]"'
            )
        typer.echo(f"Error: {message}", err=True)
        raise typer.Exit(2)

    return run
