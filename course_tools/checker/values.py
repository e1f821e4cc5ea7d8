"""An input or a result, written out for a learner to read."""

import inspect
import re
from typing import Any

import numpy as np


def labelled(label: str, value: Any) -> str:
    """A value beside its label, with its later lines aligned, and cut short if it is long."""
    with np.printoptions(precision=6, threshold=60, linewidth=76, legacy="1.25"):
        if isinstance(value, dict) and any(isinstance(v, np.ndarray) for v in value.values()):
            name = label.removesuffix(" = ")
            return "\n".join(labelled(f"{name}[{key!r}] = ", v) for key, v in value.items())
        if isinstance(value, np.random.Generator):
            text = "a random generator"
        elif inspect.isfunction(value):
            text = value.__doc__ or "a function"
        elif isinstance(value, bytes):
            text = f"{len(value):,} bytes, beginning {list(value[:18])}"
        elif isinstance(value, float):
            text = f"{value:.7g}"
        else:
            text = str(value) if isinstance(value, np.ndarray) else repr(value)
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", text)  # an address would differ from run to run
    lines = [line[:100] + "…" * (len(line) > 100) for line in text.splitlines() if line]
    return label + f"\n{' ' * len(label)}".join(lines[:8] + ["…"] * (len(lines) > 8))
