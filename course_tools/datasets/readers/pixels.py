"""Pixels of any range as uint8, and arrays of any usual shape as (N, H, W, C)."""

import math

import numpy as np

from course_lib.data import DataError
from course_lib.nn import Array
from course_tools.datasets.readers.messages import bad_layout

# The values that stand for white: 1 for masks and fractions, 16 for scikit-learn's digits, and
# the largest number of so many bits.
WHITES = (1, 3, 7, 15, 16, 31, 63, 255, 1023, 4095, 16383, 65535)


def white_for(brightest: float) -> int:
    return next(white for white in WHITES if brightest <= white)


def white_of(where: object, values: Array) -> int:
    """The smallest usual range that holds these pixels. Centred or standardised ones have none."""
    if values.dtype.kind not in "biuf":
        raise DataError(f"{where} holds {values.dtype} for pixels. Save them as numbers.")
    low, high = float(values.min()), float(values.max())
    fractions = values.dtype.kind == "f" and 1 < high < 16 and any((v % 1).any() for v in values)
    if not 0 <= low <= high <= WHITES[-1] or fractions:
        raise DataError(
            f"{where} has pixels from {low:g} to {high:g}, but they must be whole numbers from 0 "
            "up, or fractions from 0 to 1. Save the images as they were before any centring or "
            "scaling."
        )
    return white_for(high)


def stray_rows(X: Array) -> Array:
    """The images with a pixel over 255, if they are too few to show a deeper range."""
    rows = np.flatnonzero(X.max(axis=tuple(range(1, X.ndim))) > 255)
    return rows if len(rows) < len(X) / 4 else rows[:0]


def stretched(values: Array, white: int) -> Array:
    """uint8, with `white` at 255."""
    if values.dtype == np.uint8 and white == 255:
        return values
    out = np.empty(values.shape, np.uint8)
    for i in range(0, len(values), 256):  # in parts, so that no copy of them all is in floats
        part = values[i : i + 256].astype(np.float32)
        if white > 255:
            out[i : i + 256] = part * (256 / (white + 1))  # the top eight bits
        else:
            out[i : i + 256] = np.rint(part * (255 / white))
    return out


def report_range(where: object, white: int) -> None:
    print(f"Took the pixels of {where} to run from 0 to {white:,}, and scaled them to 0 to 255.")


def to_images(where: object, splits: dict[str, Array]) -> dict[str, Array]:
    """Each split as uint8 (N, H, W, C), from that shape, (N, H, W), (N, C, H, W) or flat rows."""
    whites = {}
    for name, X in splits.items():
        check_shape(where, X)
        whites[name] = white_of(where, X)
        if whites[name] > 255 and len(strays := stray_rows(X)):
            raise DataError(
                f"{where} has a pixel of {X[strays[0]].max():g} in image {strays[0]:,}, though "
                "most images run from 0 to 255. Mend it, or scale them all to that range."
            )
    # A small split may happen to lack the brightest pixels. One far darker has another range.
    top = max(whites.values())
    whites = {name: top if 5 * white > top else white for name, white in whites.items()}
    fractions = {name for name, X in splits.items() if X.dtype.kind == "f" and whites[name] == 1}
    for white in {whites[name] for name in splits.keys() - fractions} - {255}:
        report_range(where, white)
    return {name: channels_last(where, stretched(X, whites[name])) for name, X in splits.items()}


def channels_of(n: int) -> int | None:
    """1 if n numbers make a square grey image, 3 if a square colour one."""
    return next((c for c in (1, 3) if n >= 4 and c * math.isqrt(n // c) ** 2 == n), None)


def check_shape(where: object, X: Array) -> None:
    flat = X.ndim == 2 and channels_of(X.shape[1])
    with_channels = X.ndim == 4 and (X.shape[1] in (1, 3) or X.shape[3] in (1, 3))
    if not (X.size and (flat or X.ndim == 3 or with_channels)):
        raise bad_layout(
            f"{where} holds an array of shape {X.shape} where the images should be. Save at least "
            "one image, as (N, height, width) for grey or (N, height, width, 3) for colour."
        )


def channels_last(where: object, X: Array) -> Array:
    if X.ndim == 2:
        return unflatten(where, X)
    if X.ndim == 3:
        return X[..., None]
    return X if X.shape[3] in (1, 3) else X.transpose(0, 2, 3, 1)


def unflatten(where: object, X: Array) -> Array:
    """Square images from rows. Colours come pixel by pixel, or plane by plane as in CIFAR-10."""
    channels = channels_of(X.shape[1]) or 1
    side = math.isqrt(X.shape[1] // channels)
    by_pixel = X.reshape(-1, side, side, channels)
    if channels == 1:
        return by_pixel
    by_plane = X.reshape(-1, 3, side, side).transpose(0, 2, 3, 1)

    def roughness(images: Array) -> float:  # read the wrong way, a picture is scrambled
        sample = images[:: max(len(images) // 200, 1)].astype(np.int16)
        return sum(np.abs(np.diff(sample, axis=axis)).mean() for axis in (1, 2))

    smooth, rough = sorted((by_pixel, by_plane), key=roughness)
    if roughness(smooth) > 0.9 * roughness(rough):
        raise bad_layout(
            f"{where} holds colour images as flat rows, and nothing shows whether they run "
            "RGBRGB... or RR...GG...BB. Save them shaped (N, height, width, 3)."
        )
    return smooth
