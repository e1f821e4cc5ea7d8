"""The library behind the course. Importing it loads neither matplotlib nor Jupyter."""

from course_lib.data import DataError
from course_lib.data.loading import load
from course_lib.data.preprocessing import Centering, Projection
from course_lib.exercises import EXERCISES, exercise, hint, solution, verdict
from course_lib.nn.gradcheck import check_gradients
from course_lib.nn.graph import Value
from course_lib.nn.network import TwoLayerNet
from course_lib.nn.optimizers import SGD
from course_lib.nn.training import Diverged
from course_lib.progress import Trainer
from course_lib.storage import Model, load_model
from course_lib.tuning import grid_search, halving_search, random_search

__all__ = [
    "EXERCISES",
    "SGD",
    "Centering",
    "DataError",
    "Diverged",
    "Model",
    "Projection",
    "Trainer",
    "TwoLayerNet",
    "Value",
    "check_gradients",
    "exercise",
    "grid_search",
    "halving_search",
    "hint",
    "load",
    "load_model",
    "random_search",
    "solution",
    "verdict",
]
