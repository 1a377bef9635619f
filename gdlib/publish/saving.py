"""The form in which notebooks are saved: pictures and text, nothing that needs a live kernel."""

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def tidy(notebook: dict[str, Any]) -> None:
    """Drop, in place, what differs from one run or one Python to the next.

    A widget view names a model that dies with its kernel. Without it, a reopened notebook shows
    the picture that the same output carries, and not "model not found".
    """
    notebook["metadata"].pop("widgets", None)
    notebook["metadata"].get("language_info", {}).pop("version", None)
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)


def before_save(model: dict[str, Any], **_: Any) -> None:
    """Jupyter's pre-save hook."""
    if model["type"] == "notebook":
        tidy(model["content"])
