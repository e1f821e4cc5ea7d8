"""Install the course if need be, and run a command: `python course.py start`, or `... test`."""

import sys

# Nothing here may be too new for an old Python to read.
if sys.version_info < (3, 15):
    sys.exit(
        "The course needs Python 3.15 or later, and this is " + sys.version.split()[0] + ".\n"
        "Install a newer one, from python.org or your package manager, and use its name in this "
        "command: python3.15 for example, or py on Windows."
    )

if __name__ == "__main__":
    from course_tools.launcher import main

    main(sys.argv[1:])
