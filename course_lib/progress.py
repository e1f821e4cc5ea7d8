"""Progress bars, and the Trainer that shows one. `nn/` itself prints nothing."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from course_lib.nn import training


def progress_bar(items: Iterable[Any] | None = None, **options: Any) -> tqdm:
    """A tqdm bar that appears only if the work lasts a second, and then clears itself.

    It is plain text, so it needs no widgets. TQDM_DISABLE=1 turns it off.
    """
    # Jupyter paints stderr red, as if something had gone wrong.
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    return tqdm(items, **{"delay": 1, "leave": False, "file": stream, "ncols": 80, **options})


class Trainer(training.Trainer):
    __doc__ = training.Trainer.__doc__

    def run(
        self, steps: int, progress: Callable[[range], Iterable[int]] = progress_bar
    ) -> training.History:
        """Take `steps` more steps, with a progress bar. Call it again to go on."""
        # Small matrix products gain little from a second core, and stall if it is in use.
        small = self.net.params["W1"].size * self.batch_size < 20_000_000
        with threadpool_limits(1 if small else None):
            return super().run(steps, progress)
