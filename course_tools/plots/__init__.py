"""The course's figures. Each function returns a matplotlib Figure that displays itself.

The functions are fetched when first asked for, because the labs share this package's shapes and
colours, and also run in a browser that has no matplotlib.
"""

from importlib import import_module
from typing import Any

from course_tools.plots import style as style

HOMES = {
    "canvas": ["figure"],
    "charts": ["bars", "confusions", "histograms", "lines"],
    "graphs": ["graph"],
    "pictures": ["class_samples", "images", "pixel_values", "weights"],
    "search": ["search_grid", "search_race", "search_ranking", "search_scatter"],
    "training": ["compare", "curves"],
}

__all__ = ["style"] + [name for names in HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"plots has no {name!r}. It has {', '.join(sorted(__all__))}.")


def __dir__() -> list[str]:
    return __all__
