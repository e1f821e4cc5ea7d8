"""The `course` command. Its imports are lazy, so that no subcommand waits for another's."""

import argparse
import io
import sys
from functools import partial
from pathlib import Path

from course_lib.data import DataError
from course_tools.classroom import EDITIONS, NOTEBOOK_EDITIONS, ClassroomError
from course_tools.source import SourceError, open_source
lazy from course_tools.classroom import contents, folders, resetting
lazy from course_tools.classroom.jupyter import open_lab
lazy from course_tools.classroom.marking.grading import grade
lazy from course_tools.datasets.fetching import fetch
lazy from course_tools.doctor import report
lazy from course_tools.site.website import site_files


def parser() -> argparse.ArgumentParser:
    course = argparse.ArgumentParser(prog="course", description="How a Network Learns.")
    commands = course.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=text, description=text)

    def path(text: str) -> Path:
        return Path(text).expanduser()

    def add_folder(to: argparse.ArgumentParser, text: str = "your folder") -> None:
        text += " (default: my-course, or this folder if you are inside it)"
        to.add_argument("folder", metavar="DIR", nargs="?", type=path, help=text)

    def add_source(to: argparse.ArgumentParser) -> None:
        to.add_argument("--lessons", metavar="4-6", help="only these lessons (default: all)")
        to.add_argument(
            "--from",
            dest="source",
            metavar="SOURCE",
            type=path,
            help="a folder of your own lessons",
        )

    start = command("start", "make or top up your folder of lessons, and open it in JupyterLab")
    add_folder(start)
    start.add_argument("--no-browser", action="store_true", help="only print the address to open")

    reset = command("reset", "begin one lesson afresh, keeping your old copy")
    reset.add_argument("lesson", metavar="LESSON", help="its number or its name")
    add_folder(reset)

    grade = command("grade", "mark one learner's folder, or a class's folder or zip file")
    add_folder(grade, "what to mark")
    add_source(grade)
    grade.add_argument(
        "--csv", metavar="FILE", type=path, help="default: DIR/marks.csv, for a class"
    )
    grade.add_argument(
        "--gradebook", metavar="FILE", type=path, help="the platform's CSV file, to fill in a copy"
    )
    grade.add_argument("--column", metavar="TITLE", help="which of Canvas's assignments this is")
    grade.add_argument(
        "--feedback", metavar="DIR", type=path, help="where to write a page for each learner"
    )

    export = command("export", "write an edition of the lessons")
    export.add_argument("folder", metavar="DIR", type=path, help="where to write it")
    export.add_argument("--edition", choices=EDITIONS, default="student", help="default: student")
    add_source(export)

    fetch = command("fetch", "put a full data set in the cache")
    fetch.add_argument("name", metavar="NAME", help="cifar10 or fashion")
    fetch.add_argument(
        "--from", dest="source", metavar="PATH_OR_URL", help="an archive, a folder or a mirror"
    )

    command("doctor", "say what is installed, cached and amiss")
    return course


def run(args: argparse.Namespace) -> None:
    match args.command:
        case "start":
            folder = folders.learners_folder(args.folder)
            print(folders.export(folder, "student"))
            contents.update_contents(folder)
            open_lab(folder, browser=not args.no_browser)
        case "reset":
            folder = folders.learners_folder(args.folder)
            print(resetting.reset(folder, args.lesson))
            contents.update_contents(folder)
        case "export":
            source = open_source(args.source, args.lessons)
            if args.edition in NOTEBOOK_EDITIONS:
                print(folders.export(args.folder, args.edition, source))
                if args.edition == "student":
                    contents.update_contents(args.folder)
            else:
                build = partial(site_files, live=args.edition == "live")
                print(folders.export(args.folder, args.edition, source, build))
        case "grade":
            work = args.folder or folders.usual_folder()
            source = open_source(args.source, args.lessons)
            print(grade(work, source, args.csv, args.gradebook, args.column, args.feedback))
        case "fetch":
            fetch(args.name, args.source)
        case "doctor":
            text, ok = report()
            print(text)
            if not ok:
                sys.exit(1)


def main(argv: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A learner's name comes from a file's name, which need not be valid text.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        run(parser().parse_args(argv))
    except (ClassroomError, DataError, SourceError) as error:
        sys.exit(f"course: {error}")
    except OSError as error:
        sys.exit(f"course: {error}. Check that path, its permissions and the free disk space.")
    except KeyboardInterrupt:
        print("course: stopped. It is safe to run the command again.", file=sys.stderr)
        sys.exit(130)
