"""The JavaScript files that ocmigrate writes. A checksum tells a stale one from one that was edited."""

import os
import re
import zlib
from functools import cache, lru_cache

from ...opencode import tables
from ...setups import Files

FOLDER = "v1-bridge"
WITHOUT_SETTING = re.compile(r"(?<=without: \[)[^\]]*")
USER_SETTING = re.compile(rf'{WITHOUT_SETTING.pattern}|(?<=\n  install: ")[^"\n]*')
"""The parts of a wrapper that are the user's to fill, and so no edit."""
_HEADER = "// Written by ocmigrate, which keeps it up to date unless you edit it. Checksum {:08x}\n"


def signed(body: str) -> str:
    return _HEADER.format(zlib.crc32(USER_SETTING.sub("", body).encode())) + body


def text_at(files: Files, path: str) -> str | None:
    """The same whatever line endings a checkout gave the file."""
    content = files.read(path)
    if content is None:
        return None
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def is_same(text: str, other: str) -> bool:
    """Apart from the user's own setting."""
    return USER_SETTING.sub("", text) == USER_SETTING.sub("", other)


def is_edited(text: str) -> bool:
    return text != signed(text.partition("\n")[2])


def needs_writing(present: str | None, wanted: str) -> bool:
    """Whether a file is missing or stale. An edited one is left alone."""
    return present is None or not (is_same(present, wanted) or is_edited(present))


@cache
def shipped_file(folder: str, name: str) -> str:
    """The signed text of a file in a folder of `mappings/`."""
    with open(os.path.join(tables.FOLDER, folder, name), encoding="utf-8") as file:
        return signed(file.read())


@lru_cache(maxsize=64)
def content_of(text: str) -> bytes:
    """One object for each shipped file, so that a batch of plans carries it between processes once."""
    return text.encode()


@cache
def shipped(folder: str) -> dict[str, str]:
    """Each of them, by name."""
    names = sorted(os.listdir(os.path.join(tables.FOLDER, folder)))
    return {name: shipped_file(folder, name) for name in names if name.endswith(".js")}
