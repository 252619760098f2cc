"""Where both versions keep their clone of a git reference."""

import re

from ...opencode.permissions import permission_facts

_SCHEME_OR_USER = r"^(git\+)?([a-z]+://)?([^@/\s]+@)?"
_PLAIN_NAME = re.compile(r"[\w.~-]*\w[\w.~-]*")


def clone_folder(reference: object) -> str:
    """Empty for a local reference, and for an address that is not made of plain names."""
    address, branch = reference, None
    if isinstance(reference, dict) and "path" not in reference:
        address, branch = reference.get("repository"), reference.get("branch")
    if not isinstance(address, str) or address.startswith((".", "/", "~", "file:")):
        return ""
    address = re.sub(_SCHEME_OR_USER, "", address.partition("#")[0].strip())
    address = re.sub(r"^github:", "github.com/", address)
    names = [name.removesuffix(".git") for name in re.split(r"[/:]+", address.rstrip("/"))]
    if len(names) == 2 and ":" not in address and "." not in names[0] and names[0] != "localhost":
        names.insert(0, "github.com")
    if len(names) < 2:
        return ""
    folder = "/".join([permission_facts().references.clones, names[0].lower(), *names[1:]])
    if isinstance(branch, str) and branch:
        names += branch.split("/")
        folder += "@" + branch.replace("/", "%2F")
    if not all(map(_PLAIN_NAME.fullmatch, names)):
        return ""
    return folder
