"""Opening JupyterLab where the learner left off, with this Python as its kernel."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote

from ipykernel.kernelspec import write_kernel_spec
from jupyterlab.labapp import LabApp

from course_tools.classroom import server_extension
from course_tools.classroom.folders import left_off_at

LAB_SETTINGS = {
    # The first thing on the screen should be the lesson, not a question about Jupyter's news.
    "page_config.json": {
        "disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}
    },
    # A Markdown file, such as the glossary of version 1.0.0, is for reading and not for editing.
    "default_setting_overrides.json": {
        "@jupyterlab/docmanager-extension:plugin": {
            "defaultViewers": {"markdown": "Markdown Preview"}
        }
    },
}


def open_lab(folder: Path, browser: bool) -> None:
    """Serve the folder until the learner stops it. Their own Jupyter set-up is left as it is."""
    if "JUPYTERHUB_SERVICE_PREFIX" in os.environ:
        print(f"JupyterLab is running already. Open {folder / left_off_at(folder)} in it.")
        return
    os.environ["PATH"] = os.pathsep.join([server_extension.SCRIPTS, *os.get_exec_path()])
    with tempfile.TemporaryDirectory() as settings:
        # A "python3" kernel left by another installation would not have the course in it.
        write_kernel_spec(Path(settings, "kernels", "python3"))
        Path(settings, "labconfig").mkdir()
        for name, values in LAB_SETTINGS.items():
            Path(settings, "labconfig", name).write_text(json.dumps(values), encoding="utf-8")
        # Installing the course turns its extension on, but a clone may be newer than its install.
        (extensions := Path(settings, "jupyter_server_config.d")).mkdir()
        shutil.copy(Path(server_extension.__file__).with_suffix(".json"), extensions)
        for variable in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
            os.environ[variable] = os.pathsep.join(filter(None, [settings, os.getenv(variable)]))

        print(
            "Starting JupyterLab. Leave this window open; press Ctrl-C twice to stop.", flush=True
        )
        LabApp.launch_instance(
            [
                f"--ServerApp.root_dir={folder.resolve()}",
                f"--LabApp.default_url=/lab/tree/{quote(left_off_at(folder))}",
                "--LabApp.extension_manager=readonly",  # The usual one goes to the network.
                "--ServerApp.log_level=ERROR",
                "--LabApp.log_level=ERROR",
                "--allow-root",  # In a container there is often no other user.
                *([] if browser else ["--no-browser"]),
            ]
        )
