"""What the course adds to any Jupyter server that it is installed beside, such as a hub's.

Installing the course turns this on. Notebooks that do not use the course are left as they are.
"""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from course_tools.ipynb import LESSON_FILE, keep_stills

SCRIPTS = sysconfig.get_path("scripts")  # where the `course` command is
USES_THE_COURSE = re.compile(r"^\s*(from|import) course_lib\b", re.M)
_in_turn = ThreadPoolExecutor(1)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(before_save)
    server.contents_manager.register_post_save_hook(after_save)
    # A photo in an ipywidgets FileUpload is one message, and the usual limit is 10 MiB.
    server.web_app.settings.setdefault("websocket_max_message_size", 256 << 20)
    # Kernels and terminals inherit this. Coming last, it hides none of the user's own commands.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), SCRIPTS])


async def _start_jupyter_server_extension(server: Any) -> None:
    """By now the extension that serves terminals has been loaded too."""
    if os.name != "nt" and (terminals := server.web_app.settings.get("terminal_manager")):
        keep_the_command(terminals)


def keep_the_command(terminals: Any) -> None:
    """Have `course` found even after a login, at which Debian's /etc/profile resets the PATH."""
    # bash takes functions from its environment, so its start need not be touched.
    course = shlex.quote(os.path.join(SCRIPTS, "course"))
    terminals.extra_env["BASH_FUNC_course%%"] = f'() {{ {course} "$@"; }}'
    shell, *options = terminals.shell_command
    if Path(shell).name in ("sh", "dash", "ksh", "zsh") and options == ["-l"]:
        after_login = 'export PATH="$PATH:$1"; exec "$0"'
        terminals.shell_command = [shell, "-l", "-c", after_login, shell, SCRIPTS]


def before_save(model: dict[str, Any], **context: Any) -> None:
    if model["type"] == "notebook":
        code = (cell for cell in model["content"]["cells"] if cell["cell_type"] == "code")
        if any(USES_THE_COURSE.search("".join(cell["source"])) for cell in code):
            keep_stills(model["content"])


def after_save(os_path: str, **context: Any) -> None:
    """Bring the contents page up to date. That marks the lesson, so saving does not wait for it."""
    path = Path(os_path)
    if path.match(LESSON_FILE):
        from course_tools.classroom.record import RECORD  # here, since it brings in numpy

        if path.with_name(RECORD).exists():
            module = "course_tools.classroom.contents"
            command = [sys.executable, "-P", "-m", module, str(path.parent)]
            _in_turn.submit(lambda: subprocess.run(command, stdin=subprocess.DEVNULL))
