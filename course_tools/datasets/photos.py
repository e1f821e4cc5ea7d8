"""One picture file as a model should see it. This is `Model.read`."""

import io
import warnings
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from course_lib.data import bundled
from course_lib.data.splits import Split
from course_lib.nn import Array
from course_lib.storage import Model, PictureFile
from course_tools.datasets import handwriting
from course_tools.datasets.readers.decoding import decode, resized


def read_picture(file: PictureFile, shape: tuple[int, ...]) -> Array:
    """A file, or its bytes, as an image of shape (H, W, C), made just as `load` makes them."""
    return fitted(decode_photo(file, 2 * max(shape[:2])), shape)


def read_photo(file: PictureFile, model: Model) -> Array:
    """As `read_picture`; but for a model of MNIST, the digit is framed as MNIST's are."""
    if not reads_mnist(model):
        return read_picture(file, model.image_shape)
    image = decode_photo(file, handwriting.WORKING_SIDE)
    if not is_framed(image, model.image_shape):
        image = handwriting.framed(image)
    return fitted(image, model.image_shape)


def decode_photo(file: PictureFile, side: int) -> Image.Image:
    """From a path, bytes or an open file, with at least `side` pixels a side if it has them."""
    where: object = "The picture"
    if isinstance(file, str | Path):
        where = file = Path(file).expanduser()
    elif isinstance(file, bytes | bytearray | memoryview):
        file = io.BytesIO(file)
    elif not hasattr(file, "read"):
        raise TypeError(f"Give a picture's path or its bytes, not {type(file).__name__}.")
    with warnings.catch_warnings(action="ignore"):  # Pillow's, about odd tags and large photos
        return decode(where, file, side).image


def fitted(image: Image.Image, shape: tuple[int, ...]) -> Array:
    return resized(image.convert("L" if shape[2] == 1 else "RGB"), (shape[0], shape[1]))


def is_framed(image: Image.Image, shape: tuple[int, ...]) -> bool:
    """Whether it is on black, and already the size of MNIST's images or of the model's."""
    small = image.size in ((28, 28), (shape[1], shape[0]))
    return small and bool(np.median(np.asarray(image)) < 16)


def reads_mnist(model: Model) -> bool:
    """A model does not record what it was trained on, so it is tried on some of MNIST.

    Its class names alone would not do: Fashion-MNIST as a CSV file has the classes 0 to 9 too.
    """
    known = [digit for digit in range(10) if str(digit) in model.classes]
    if len(known) < 5:  # with fewer, a model of something else might pass by luck
        return False
    X, y = mnist_sample().take(np.isin(mnist_sample().y, known))
    X = np.stack([fitted(Image.fromarray(image[..., 0]), model.image_shape) for image in X])
    names = np.array(model.classes)
    as_they_are, inverted = (
        np.mean(names[model.predict(images)] == y.astype(str)) for images in (X, 255 - X)
    )
    # A model of house numbers or of one's own photos may read some too, but as well inverted.
    return bool(as_they_are > 0.85 or as_they_are > max(inverted + 0.3, 0.5))


@cache
def mnist_sample() -> Split:
    X, y = bundled.read_split("mnist", "t10k")
    return Split(X[:100].copy(), y[:100].copy())
