"""The error for what a drop-in module does not offer."""

from typing import NoReturn

from tallygram.errors import NotSupportedError


def refuse(package: str, name: str, instead: str) -> NoReturn:
    # Python itself looks for such names, as when it pickles.
    if name.startswith("_"):
        raise AttributeError(name)
    raise NotSupportedError(f"tallygram.compat.{package} has no {name}; see tallygram.{instead}")
