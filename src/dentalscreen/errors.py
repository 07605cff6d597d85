"""The error that every part raises for input it cannot use."""


class InputError(ValueError):
    """A file, folder or option cannot be used. The message names the cause and the fix."""
