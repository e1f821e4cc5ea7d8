"""Compare a learner's result with the expected one: first its form, then its numbers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from course_lib.exercises.definition import Function, Wrong

TOLERANCE = 2e-5  # room for float32's rounding
RETURNED = "what it returns"  # compared beside the arguments that an answer changes in place


def same(got: Any, want: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether the two have the same form and, up to rounding, the same numbers."""
    return all(
        form_fault(g, w, label) is None and close(g, w, tolerance)
        for label, g, w in pieces(got, want)
    )


def pieces(
    got: Any, want: Any, parts: Sequence[str] = (), label: str = "the result"
) -> Iterator[tuple[str, Any, Any]]:
    """Take tuples, lists and dictionaries apart for as long as the two are built alike."""
    if isinstance(want, tuple | list) and _unpacks_like(got, want):
        got = list(got)
    if isinstance(want, dict) and isinstance(got, dict) and got.keys() == want.keys():
        for key in want:
            if key == RETURNED and want[key] is None:  # nobody looks at it, so anything will do
                continue
            name = str(key) if label == "the result" else f"{label}[{key!r}]"
            yield from pieces(got[key], want[key], label=name)
    elif isinstance(want, tuple | list) and isinstance(got, tuple | list) and len(got) == len(want):
        for i, (g, w) in enumerate(zip(got, want, strict=True)):
            yield from pieces(g, w, label=parts[i] if parts else f"item {i} of {label}")
    else:
        yield label, got, want


def _unpacks_like(got: Any, want: Sequence[Any]) -> bool:
    """Whether `got` is an array that would serve in `low, high = ...` as well as a tuple."""
    if not (is_numeric(got) and np.shape(got)[:1] == (len(want),)):
        return False
    return all(is_numeric(w) and np.shape(w) == got.shape[1:] for w in want)


def close(got: Any, want: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether two pieces of the same form hold the same values."""
    if isinstance(want, bool):
        return isinstance(got, bool | np.bool_) and bool(got) == want
    if not is_numeric(want):
        comparable = isinstance(want, str | bytes | int | set | frozenset)
        return type(got) is type(want) and (not comparable or got == want)
    got, want = np.asarray(got), np.asarray(want)
    if want.dtype.kind != "f":
        return np.array_equal(got, want)
    size = np.abs(want[np.isfinite(want)]).max(initial=0)
    return np.allclose(got, want, rtol=0, atol=tolerance * size, equal_nan=True)


def is_numeric(x: Any) -> bool:
    if isinstance(x, np.ndarray | np.generic):
        return x.dtype.kind in "biuf"
    return isinstance(x, float) or (type(x) is int and abs(x) < 2**63)


def form_in_words(x: Any) -> str:
    if is_numeric(x) and np.ndim(x) == 0:
        return "a single number"
    if isinstance(x, np.ndarray):
        return f"an array of shape {x.shape}"
    if isinstance(x, tuple | list):
        return f"a {type(x).__name__} of {len(x)}"
    if isinstance(x, dict):
        return f"a dictionary with the keys {list(x)}"
    return "None" if x is None else f"of type {type(x).__name__}"


def form_fault(got: Any, want: Any, label: str, parts: Sequence[str] = ()) -> Wrong | None:
    """What is wrong with the type or shape of one piece, whatever its numbers."""
    if not is_numeric(want) and not isinstance(want, tuple | list | dict | np.ndarray):
        return None
    if is_numeric(got) and is_numeric(want) and np.shape(got) == np.shape(want):
        return _dtype_fault(got, want, label) if np.ndim(want) else None
    wanted = form_in_words(want)
    if parts and isinstance(want, tuple):
        wanted = f"{len(parts)} things: {', then '.join(parts)}"
    found = f"Here {label} is {form_in_words(got)}, but it should be {wanted}."
    if isinstance(want, np.ndarray) and isinstance(got, list):
        return Wrong("not an array", f"{found} The code that follows needs a numpy array.")
    if not (is_numeric(got) and is_numeric(want)):
        return Wrong("wrong type", found)
    if np.shape(got) == np.shape(want)[::-1] and (fault := misplaced(got, want, label)):
        return Wrong(fault.name, f"{found} {fault.message}")
    return Wrong("wrong shape", f"{found} Print the shape after each step to see where it strays.")


def misplaced(got: Any, want: Any, label: str) -> Wrong | None:
    """What has happened, if all the right numbers of a table are there, in the wrong places."""
    if np.ndim(want) < 2:
        return None
    if got.T.shape == want.shape and close(got.T, want):
        return Wrong("transposed", f"The rows and columns of {label} have changed places.")
    if len(np.unique(want)) > 2 and close(np.sort(got, axis=None), np.sort(want, axis=None)):
        return Wrong(
            "scrambled",
            f"All the right numbers are in {label}, but they are scrambled. reshape only cuts the "
            "numbers up in the order in which they lie, so its sizes must come in the order of "
            "the axes. To move an axis, use transpose.",
        )
    return None


def _dtype_fault(got: Any, want: Any, label: str) -> Wrong | None:
    if want.dtype == np.uint8:
        fits, wanted = got.dtype == np.uint8, "bytes (uint8)"
    elif want.dtype.kind == "f":
        fits, wanted = got.dtype.kind == "f" and got.itemsize >= 4, "float32 or float64"
    else:
        fits, wanted = got.dtype.kind != "f", "integers"
    if fits:
        return None
    found = f"Here {label} holds {got.dtype}, but it should hold {wanted}."
    if want.dtype.kind == "f" and got.dtype.kind in "iu":
        found += (
            " A fraction stored in an array of integers is cut to a whole number, and "
            "np.zeros_like and .copy() keep the type of the array that they are given."
        )
    return Wrong("wrong dtype", found)


def as_array(x: Any) -> Any:
    """For an `observe` function, where a list would serve the lesson as well as an array."""
    return np.array(x) if isinstance(x, list) else x


def observe_as_array(fn: Function, *args: Any) -> Any:
    return as_array(fn(*args))


def require_form(got: Any, like: Any, parts: Sequence[str] = ()) -> None:
    """For an `observe` function: raise Wrong unless `got` has the types and shapes of `like`."""
    for label, g, w in pieces(got, like, parts):
        if fault := form_fault(g, w, label, parts):
            raise fault
