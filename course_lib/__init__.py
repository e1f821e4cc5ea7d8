"""The front door: one import gives a lesson all that it needs.

Each name is fetched from its home when it is first asked for. So a program that only trains a
net never waits for matplotlib or Jupyter.
"""

from importlib import import_module
from typing import Any

from course_lib import quirks

quirks.escape_what_cannot_be_printed()
quirks.ignore_false_alarms()

HOMES = {
    "course_lib.data": ["DataError"],
    "course_lib.data.preprocessing": ["Centering", "ChannelScaling", "Projection"],
    "course_lib.nn.gradcheck": ["check_gradients"],
    "course_lib.nn.graph": ["Value"],
    "course_lib.nn.network": ["Net", "TwoLayerNet"],
    "course_lib.nn.optimizers": ["SGD"],
    "course_lib.nn.training": ["Diverged"],
    "course_lib.trainer": ["Trainer"],
    "course_lib.storage": ["Model", "load_model"],
    "course_lib.tuning": ["grid_search", "halving_search", "random_search"],
    "course_tools.checker.catalogue": ["EXERCISES"],
    "course_tools.checker.hints": ["hint", "solution"],
    "course_tools.checker.judging": ["verdict"],
    "course_tools.checker.session": ["exercise", "tally"],
    "course_tools.classroom.contents": ["contents"],
    "course_tools.classroom.listings": ["save_listings"],
    "course_tools.datasets.loading": ["load"],
}
# These are for storage.py, and not for lessons.
FOR_STORAGE = {
    "course_tools.datasets.photos": ["read_photo"],
    "course_tools.storage.saved": ["open_saved", "write_saved"],
}
TOOLS = ["labs", "plots"]

__all__ = [name for names in HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    if name in TOOLS:
        return import_module(f"course_tools.{name}")
    for home, names in (HOMES | FOR_STORAGE).items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"course_lib has no {name!r}.")


def __dir__() -> list[str]:
    return [*__all__, *TOOLS]
