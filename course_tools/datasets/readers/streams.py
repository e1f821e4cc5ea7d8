"""Reading bytes that may be gzipped, larger than they claim, or not the file that was meant."""

import gzip
import io
import re
from typing import IO, cast

from course_lib.data import DataError

CHUNK = 1 << 22


def gunzipped(stream: IO[bytes]) -> IO[bytes]:
    """Names cannot be trusted: browsers unzip a .gz without renaming it, or zip it again."""
    for _ in range(2):
        start = stream.read(2)
        stream.seek(0)
        if start == b"\x1f\x8b":
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))
    return stream


def read_at_most(stream: IO[bytes], n: int, start: bytes = b"") -> bytes:
    """Read in pieces, so that memory follows what the file holds and not what it claims."""
    buffer = io.BytesIO()
    buffer.write(start)
    while n > 0 and (chunk := stream.read(min(n, CHUNK))):
        n -= buffer.write(chunk)
    return buffer.getvalue()


def refuse_web_page(where: object, start: bytes) -> None:
    if re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|\?xml)", start, re.IGNORECASE):
        raise DataError(
            f"{where} is a web page, not data: a sign-in or error page came in the file's place. "
            "Open the address in a browser, and download the file itself."
        )
