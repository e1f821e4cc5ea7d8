"""A trained model, to and from a file (lesson 13). docs/data.md describes the format.

This file says what a model is, and what must be kept of it. Decoding photos and guarding against
damaged files are machinery, which it asks for at the front door, as a lesson asks for `load`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO, Any

import numpy as np

import course_lib
from course_lib.data import DataError
from course_lib.data.features import PatchFeatures
from course_lib.data.preprocessing import Centering, ChannelScaling, Projection
from course_lib.nn import Array, Net
from course_lib.nn.checks import check_count
from course_lib.nn.losses import softmax
from course_lib.nn.training import in_parts

# These names, and the names of each class's fields, are in learners' files: never change them.
PREPROCESSORS: dict[str, Any] = {
    "centering": Centering,
    "channel_scaling": ChannelScaling,
    "projection": Projection,
    "patch_features": PatchFeatures,
}
MAX_VALUES = 4_000_000  # in one image

PictureFile = str | Path | bytes | memoryview | IO[bytes]


@dataclass(eq=False, repr=False)
class Model:
    """A net with all that it needs to classify a picture: its preprocessing and class names."""

    net: Net
    preprocess: Callable[[Array], Array]
    classes: Sequence[str]
    image_shape: tuple[int, ...]  # (H, W, C), as in data.train.X.shape[1:]

    def __post_init__(self) -> None:
        self.classes = [str(name) for name in self.classes]
        for side in self.image_shape:
            check_count("Each number in image_shape", side)
        self.image_shape = shape = tuple(map(int, self.image_shape))
        if len(shape) != 3 or shape[2] not in (1, 3) or math.prod(shape) > MAX_VALUES:
            raise ValueError(
                f"image_shape is {shape}, but must be (height, width, 1 or 3), with at most "
                f"{MAX_VALUES:,} values. Use data.train.X.shape[1:]."
            )
        if isinstance(self.net, Net) and not self.net.objective.classifies:
            raise ValueError("A Model classifies pictures. Save a regression with save_net.")
        X = self.preprocess(np.zeros((1, *shape), np.uint8))
        try:
            C = self.net.scores(X).shape[-1]
        except ValueError as error:
            raise ValueError(
                f"The preprocessor makes {X[0].size:,} numbers of an image, which the net cannot "
                f"read. Give the preprocessor that the net was trained with. {error}"
            ) from None
        if len(self.classes) != C:
            raise ValueError(f"The net has {C} classes, but there are {len(self.classes)} names.")

    def __repr__(self) -> str:
        return f"Model(images {self.image_shape}, {len(self.classes)} classes)"

    def probabilities(self, images: Array) -> Array:
        """For uint8 images (N, H, W, C), the probability of each class: (N, classes)."""
        images = np.asarray(images)
        if self.image_shape[2] == 1 and images.shape[1:] == self.image_shape[:2]:
            images = images[..., None]
        if images.shape[1:] != self.image_shape or images.dtype != np.uint8 or not len(images):
            raise ValueError(
                f"The model needs raw uint8 images of shape {self.image_shape}, and does its own "
                f"preprocessing, but got {images.dtype} {images.shape}. Pass one image as "
                "images[:1], and a file to classify()."
            )
        return in_parts(lambda part: softmax(self.net.scores(self.preprocess(part))), images, 1000)

    def predict(self, images: Array) -> Array:
        """The likeliest label of each image: (N,)."""
        return self.probabilities(images).argmax(axis=1)

    def read(self, file: PictureFile) -> Array:
        """A picture file, or its bytes, as the model sees it: uint8 (H, W, C).

        For a model of MNIST, the digit in a photo is found and framed as MNIST's are.
        """
        return course_lib.read_photo(file, self)

    def classify(self, file: PictureFile) -> str:
        """The name of the likeliest class for a picture file, or its bytes."""
        return self.classes[self.predict(self.read(file)[None])[0]]

    def save(self, path: str | Path) -> None:
        """Write the model to exactly this path. A different model there is kept as a copy."""
        preprocess: Any = self.preprocess
        kinds = {cls: name for name, cls in PREPROCESSORS.items()}
        if type(preprocess) not in kinds:
            raise ValueError(
                "A file holds no code, so a preprocessor of your own cannot be saved. Use one of "
                f"{', '.join(cls.__name__ for cls in kinds)}."
            )
        header = {
            "preprocessor": kinds[type(preprocess)],
            "classes": self.classes,
            "image_shape": self.image_shape,
        }
        arrays = {f"preprocess.{f.name}": getattr(preprocess, f.name) for f in fields(preprocess)}
        # Any pictures will do for checking that the saved net answers as this one does.
        noise = np.random.default_rng(0).integers(256, size=(4, *self.image_shape), dtype=np.uint8)
        course_lib.write_saved(path, self.net, preprocess(noise), header, arrays)


def load_model(path: str | Path, seed: int = 0) -> Model:
    """Open a file that `Model.save` wrote, in this or any earlier release."""
    with course_lib.open_saved(path, seed) as (net, header, arrays):
        if "preprocessor" not in header:
            raise DataError(f"{path} holds a net with no classes. Open it with load_net.")
        fitted = {
            name.removeprefix("preprocess."): array if array.ndim else array.item()
            for name, array in arrays.items()
            if name.startswith("preprocess.")
        }
        preprocess = PREPROCESSORS[header["preprocessor"]](**fitted)
        return Model(net, preprocess, header["classes"], header["image_shape"])


def save_net(net: Net, path: str | Path, X: Array) -> None:
    """Write a net by itself, such as a regression. It is tried on X, some of its inputs."""
    course_lib.write_saved(path, net, X[:100], header={}, arrays={})


def load_net(path: str | Path, seed: int = 0) -> Net:
    """The net in a file that `save_net` or `Model.save` wrote. `seed` is for its Dropout layers."""
    with course_lib.open_saved(path, seed) as (net, _, _):
        return net
