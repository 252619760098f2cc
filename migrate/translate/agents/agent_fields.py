"""The fields of each agent and mode, one definition at a time."""

import posixpath
import re

from ...models.validation import has_placeholder
from ...opencode.permissions import permission_facts
from ...opencode.translator.fields import rows
from ...syntax.tree import Entry
from ..drafts import AgentDefinition
from ..fields import apply_rows
from ..job import Draft, Job
from .definitions import AgentIndex

_MODEL = re.compile(r"[^/#]+/[^#]+(#[^#]+)?")
_HEX_COLOR = r"#[0-9a-fA-F]{6}"


def translate(job: Job) -> None:
    for definition in AgentIndex(job).all():
        draft, node = definition.draft, definition.node
        _set_aside_overridden(job, definition)
        apply_rows(job, draft, node, "agent.*")
        set_aside_unusable_model(job, draft, node.get("model"))
        if name := node.get("name"):
            _set_aside_name(job, definition, name)
        if color := node.get("color"):
            _convert_color(job, draft, color)
        if definition.origin == "mode" or draft.source.kind == "mode":
            _keep_primary(job, definition)


def set_aside_unusable_model(job: Job, draft: Draft, model: Entry | None) -> None:
    if model is None or not isinstance(model.value, str):
        return
    if model.value == "inherit":
        job.set_aside("needless-field", draft, model, why="With no `model`, V2 takes the one in use.")
    elif not _MODEL.fullmatch(model.value) and not has_placeholder(model.value):
        job.set_aside("model-without-provider", draft, model)


def add_mode(definition: AgentDefinition, mode: str) -> None:
    """After the description, or else first."""
    node = definition.node
    if description := node.get("description"):
        node.add("mode", mode, after=description)
    else:
        node.add("mode", mode, before=next(iter(node.entries), None))


def _set_aside_overridden(job: Job, definition: AgentDefinition) -> None:
    draft, node = definition.draft, definition.node
    prompt = node.get("prompt")
    if prompt and definition.entry is None:
        job.set_aside("overridden", draft, prompt, why="The body of the file is the prompt.")
    disabled = node.get("disabled")
    if disabled and disabled.value is False and node.value_at("disable") is True:
        advice = "Delete the key that you do not want."
        job.set_aside("both-forms", draft, disabled, advice, why="`disable` is stricter.")


def _set_aside_name(job: Job, definition: AgentDefinition, name: Entry) -> None:
    if definition.entry is None or name.value == definition.name:
        job.set_aside("name-in-path", definition.draft, name)
    else:
        job.set_aside("no-equivalent", definition.draft, name, rows()["agent.*.name"].advice)


def _convert_color(job: Job, draft: Draft, color: Entry) -> None:
    value = str(color.value)
    if hex_value := permission_facts().hex_color(value):
        color.assign(hex_value)
    elif not re.fullmatch(_HEX_COLOR, value) and not has_placeholder(value):
        job.set_aside("unconvertible-value", draft, color, 'Write a hex colour in quotes, such as "#5c9cf5".')


def _keep_primary(job: Job, definition: AgentDefinition) -> None:
    """A mode has to say that it is primary, unless its folder does."""
    draft, node = definition.draft, definition.node
    mode = node.get("mode")
    if mode and mode.value != "primary":
        job.set_aside("overridden", draft, mode, why="A mode is always a primary agent.")
    in_mode_folder = definition.entry is None and posixpath.dirname(draft.path).endswith(("mode", "modes"))
    is_empty = not draft.source.text  # V2 passes over an empty file.
    if not node.get("mode") and (is_empty or not in_mode_folder):
        add_mode(definition, "primary")
