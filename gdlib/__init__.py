"""The helper library of the gradient descent course."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gdlib.checks import check, hint, progress
    from gdlib.optimize.fitting import fit

__all__ = ["check", "fit", "hint", "progress"]

# Loaded on first use, so that `import gdlib` and every command start at once.
_HOMES = {
    "check": "gdlib.checks",
    "hint": "gdlib.checks",
    "progress": "gdlib.checks",
    "fit": "gdlib.optimize.fitting",
}
_PACKAGES = ("checks", "data", "explorers", "figures", "optimize")


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in _PACKAGES:
        return import_module(f"gdlib.{name}")
    raise AttributeError(f"module 'gdlib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_HOMES, *_PACKAGES]
