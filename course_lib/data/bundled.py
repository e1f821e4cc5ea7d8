"""The two sets that come with the course. Each folder in `sets/` has its credit and terms."""

import gzip
from pathlib import Path

FOLDER = Path(__file__).parent / "sets"


def mnist_bytes(name: str) -> bytes:
    """The exact bytes of an official MNIST file, such as "t10k-images-idx3-ubyte"."""
    names = sorted(file.stem for file in (FOLDER / "mnist").glob("*.gz"))
    if name not in names:
        raise ValueError(f"MNIST has no file called {name!r}. Choose from {names}.")
    return gzip.decompress((FOLDER / "mnist" / f"{name}.gz").read_bytes())
