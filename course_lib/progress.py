"""Progress bars, for work that lasts."""

import sys
from collections.abc import Iterable
from typing import Any


def progress_bar(items: Iterable[Any] | None = None, **options: Any) -> Any:
    """A tqdm bar that appears only if the work lasts a second, and then clears itself.

    It is plain text, so it needs no widgets. TQDM_DISABLE=1 turns it off.
    """
    from tqdm import tqdm

    # Jupyter paints stderr red, as if something had gone wrong.
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    bar = tqdm(items, **{"delay": 1, "leave": False, "file": stream, "ncols": 80, **options})
    # Jupyter cannot go back up a line, so a bar below another would print a line at each update.
    if getattr(bar, "pos", 0):
        bar.close()
    return bar
