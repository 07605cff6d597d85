def erase() -> None:
    raise NotImplementedError
