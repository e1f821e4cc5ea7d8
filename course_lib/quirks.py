"""Two faults of particular systems, mended as the library is imported. A learner can skip this."""

import io
import sys
import warnings

import numpy as np


def escape_what_cannot_be_printed() -> None:
    """With UTF-8 turned off, Windows has no ✓ for a pipe, and one would end the program."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")


def ignore_false_alarms() -> None:
    """On some Macs, numpy warns of overflow in harmless matrix products. Try one, to find out."""
    try:
        with np.errstate(all="raise"):
            np.eye(32) @ np.eye(32)
    except FloatingPointError:
        warnings.filterwarnings("ignore", ".* encountered in (matmul|dot)$", RuntimeWarning)
