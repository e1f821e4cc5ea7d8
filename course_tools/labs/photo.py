"""The photo lab (lesson 13): a saved model reads a photo that the learner chooses."""

import base64
from dataclasses import dataclass

import numpy as np

from course_lib.data import DataError
from course_lib.nn import Array
from course_lib.storage import Model
from course_tools.labs import probabilities
from course_tools.labs.experiment import Control, Experiment
from course_tools.plots.drawing import Box, Drawing
from course_tools.plots.style import GRID, MUTED
from course_tools.plots.tiles import fitted_shape

PIECE = 2_000_000  # bytes in one message, well under Jupyter's limit of 10 MiB
MOST_BYTES = 200_000_000
PHOTO, GIVEN = (2, 28, 266, 266), (284, 28, 140, 140)


@dataclass(frozen=True)
class Answer:
    preview: Array
    seen: Array
    probs: Array


class Photo(Experiment):
    title = "Photo lab"

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"This lab needs a Model, as from load_model(...), not {type(model)}.")
        self.model, self.settings = model, {}
        self.controls = [Control("file", "receive", "Choose a photo")]
        self.name, self.size, self.received = "", 0, bytearray()
        self.answer: Answer | None = None
        self.message = "Choose a photo, or drop one on this lab."

    def receive(self, name: str = "", size: int = 0, piece: str | None = None) -> None:
        """A new file's name and size, and after that each `piece` of it, in base64."""
        self.answer = self.wanted = None
        if piece is None:
            self.name, self.size, self.received = name, size, bytearray()
        self.received += base64.b64decode(piece or "")
        done = len(self.received)
        if self.size > MOST_BYTES:
            self.message = (
                f"✗ {self.name} takes {self.size / 1e6:,.0f} MB, and the limit is "
                f"{MOST_BYTES / 1e6:.0f} MB. Save a smaller copy, and choose that."
            )
        elif piece == "" or not self.size:
            self.message = (
                f"✗ {self.name} is empty, or is no file that can be opened. Choose another."
            )
        elif done < self.size:
            self.wanted = done, done + PIECE
            self.message = f"Reading {self.name}: {done / self.size:.0%}"
        else:
            self._classify(bytes(self.received))
            self.received = bytearray()

    def _classify(self, file: bytes) -> None:
        try:
            seen, preview = self.model.read(file), _preview(file)
        except DataError as error:
            self.message = f"✗ {self.name} was not read. {error}"
            return
        self.answer = Answer(preview, seen, self.model.probabilities(seen[None])[0])
        verdict = probabilities.in_words(self.model.classes, self.answer.probs)
        self.message = f"{self.name}\n{verdict}"

    def draw(self) -> list[Drawing]:
        page, answer = Drawing(430, 306), self.answer
        page.heading(2, 12, "Your photo")
        page.heading(284, 12, "The model sees")
        height, width, channels = self.model.image_shape
        page.text(284, 182, f"{width} × {height}, {'grey' if channels == 1 else 'colour'}", MUTED)
        if answer:
            page.image(answer.preview, _fit(answer.preview, PHOTO), smooth=True)
            page.image(answer.seen, _fit(answer.seen, GIVEN))
        else:
            for box in PHOTO, GIVEN:
                page.box(*box, GRID, MUTED, radius=8, opacity=0.4)
            page.text(135, 161, "Drop a photo here", MUTED, 14, "middle")
        return [page, probabilities.bars(self.model.classes, answer.probs if answer else None)]

    def caption(self) -> str:
        return self.message


def _preview(file: bytes) -> Array:
    """The whole photo, upright and small."""
    # Imported here because the other labs also run in a browser, which has no Pillow.
    from course_tools.datasets.photos import decode_photo

    image = decode_photo(file, 400)
    image.thumbnail((400, 400))
    return np.asarray(image)


def _fit(image: Array, box: Box) -> Box:
    """The largest part of a square box that has the image's shape."""
    height, width = fitted_shape(image, box[2])
    return box[0], box[1], width, height
