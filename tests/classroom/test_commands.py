import json
import os
import re
import subprocess
import sys
import time

import pytest
import urllib3
from nbformat.v4 import new_code_cell, new_notebook, new_output

from course_tools.cli import main
from course_tools.ipynb import WIDGET


@pytest.mark.parametrize(
    "command, words",
    [
        ("reset 99", "does not name one lesson"),
        ("reset 3", "course start"),
        ("export file", "is a file"),
        ("export file/inside", "Check that path"),
        ("start file", "is a file"),
        ("grade nowhere", "There is no nowhere"),
        ("grade .", "holds no notebooks"),
        ("fetch nonsense", "cifar10"),
    ],
)
def test_a_users_error_is_one_message(tmp_path, monkeypatch, command, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match=words):
        main(command.split())
    assert os.listdir() == ["file"]


def test_inside_the_learners_folder_it_is_the_default(forward, folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    forward.answer("relu", "return np.maximum(x, 0)")
    main(["grade", "--csv", "mine.csv"])
    assert "\n1 of " in capsys.readouterr().out
    assert '"Zoë",1,' in (folder / "mine.csv").read_text(encoding="utf-8")
    main(["reset", "3"])
    assert "Your old copy is" in capsys.readouterr().out


def test_a_folder_that_was_unpacked_inside_another_is_found(folder, tmp_path, capsys):
    (outer := tmp_path / "week 3").mkdir()
    inner = folder.rename(outer / "week 3")
    main(["reset", "3", str(outer)])
    assert str(inner) in capsys.readouterr().out and list(outer.iterdir()) == [inner]


def test_start_serves_lesson_00_with_this_python_as_its_kernel(tmp_path):
    stale = tmp_path / "jupyter" / "kernels" / "python3"
    stale.mkdir(parents=True)
    spec = {"argv": ["another-python"], "display_name": "Old", "language": "python"}
    (stale / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    places = ("JUPYTER_PATH", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")
    with subprocess.Popen(
        [sys.executable, "-m", "course_lib", "start", "--no-browser"],
        cwd=tmp_path,
        env=os.environ | dict.fromkeys(places, str(tmp_path / "jupyter")),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as server:
        try:
            address = r"(http://127\.0\.0\.1:\d+)(\S*)(\?token=\w+)"
            found = next(filter(None, (re.search(address, line) for line in server.stdout)))
            host, page, token = found.groups()

            def ask(path, method="GET", **options):
                # The address is printed a moment before the server listens.
                options |= {"retries": urllib3.Retry(8, backoff_factor=0.2), "timeout": 60}
                return urllib3.request(method, host + path + token, **options).json()

            assert page == "/lab/tree/00_start_here.ipynb"
            assert ask("/api/contents/00_start_here.ipynb")["type"] == "notebook"
            kernel = ask("/api/kernelspecs")["kernelspecs"]["python3"]
            assert kernel["spec"]["argv"][0] == sys.executable

            lab = new_output("display_data", {"image/png": "", WIDGET: {"model_id": "gone"}})
            notebook = new_notebook(cells=[new_code_cell("import course_lib", outputs=[lab])])
            ask("/api/contents/lab.ipynb", "PUT", json={"type": "notebook", "content": notebook})
            saved = ask("/api/contents/lab.ipynb")["content"]
            assert saved["cells"][0]["outputs"][0]["data"].keys() == {"image/png"}

            lesson = ask("/api/contents/03_forward_pass_and_loss.ipynb")
            lesson["content"]["cells"].append(new_code_cell("relu = lambda x: x * (x > 0)"))
            ask(f"/api/contents/{lesson['name']}", "PUT", json=lesson)
            contents = tmp_path / "my-course" / "contents.ipynb"
            assert any(b"**1 of " in contents.read_bytes() or time.sleep(0.2) for _ in range(600))
        finally:
            server.terminate()
    assert (tmp_path / "my-course" / "glossary.ipynb").exists()
