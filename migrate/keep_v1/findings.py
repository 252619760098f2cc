"""What a plain migration would report, as far as it holds for files that stay in V1's syntax."""

from ..findings import kinds, subject_of
from .workbench import Workbench

_SUBJECTS = ("settings", "plugins", "generated")
_ABOUT_OTHER_EDITS = {
    "bridge-removed", "code-generated", "only-like-v1", "instructions-kept", "left-in-v1-form",
    "mcp-direct-tools", "needless-field", "overridden-setting", "sampling-kept", "settings-repeated",
    "verbosity-unsent",
}  # fmt: skip
_FROM_OTHER_SUBJECTS = {
    "command-file-mention", "drive-rules", "hidden-subagent", "home-in-shell", "model-without-provider",
    "no-form", "skills-unseen", "unread-rules",
}  # fmt: skip


def pass_on(bench: Workbench) -> None:
    """The gate reports every call that V2 decides otherwise, so what is said about rules stays behind."""
    codes = {code for code in kinds() if subject_of(code) in _SUBJECTS} - _ABOUT_OTHER_EDITS
    if not bench.job.written:
        codes.discard("plugin-bridged")
    codes |= _FROM_OTHER_SUBJECTS
    bench.job.findings += [finding for finding in bench.first_plain.findings if finding.code in codes]
