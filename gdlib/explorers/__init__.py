"""The lessons' explorers. `explorers.first_descent()` as a cell's last line shows one."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from gdlib.explorers.controls import Choice, Slider, Steps, evenly, ladder
from gdlib.explorers.engine import Explorer, Scene, explorer

__all__ = [
    "Choice",
    "Explorer",
    "Scene",
    "Slider",
    "Steps",
    "catalogue",
    "evenly",
    "explorer",
    "ladder",
]


def catalogue() -> dict[str, Explorer]:
    """Every explorer in the `lessonNN` modules, by name and in the order of the course."""
    names = sorted(found.name for found in iter_modules(__path__) if "lesson" in found.name)
    members = (vars(import_module(f"{__name__}.{name}")).values() for name in names)
    return {item.name: item for module in members for item in module if isinstance(item, Explorer)}


def __getattr__(name: str) -> Any:
    if name == "workbench":
        # Importing the module binds its name here, so the function has to take that name back.
        globals()[name] = import_module(f"{__name__}.workbench").workbench
        return globals()[name]
    if name in catalogue():
        return catalogue()[name]
    raise AttributeError(f"There is no explorer called {name!r}.")


def __dir__() -> list[str]:
    return [*__all__, *catalogue(), "workbench"]
