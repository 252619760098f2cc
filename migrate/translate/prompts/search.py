"""Which prompts of a project name a tool of V1. Most name none, and then the patterns are never loaded."""

import re

from ...setups import Setup, once_for_each_setup
from .texts import PromptFile, ToolMention, prompt_files, prompts_in

# Each opens with plain letters, which a search finds many times faster than a word's boundary.
_CUES = (
    r"""ask(?:[`*_"'\\]*[ -][Tt]ool|\(|`)""",
    r"""ool[`*"'\\]*:? *[`*"'\\]*[Tt]ask""",
    r"""kill(?:[`*_"'\\]*[ -][Tt]ool|\()""",
    r"""ash(?:[`*_"'\\]*[ -][Tt]ool|\([^)]{0,9}command)""",
)
_WORDS = ("subagent_type", "apply_patch", "filePath", "odowrite", "odoWrite")


def tool_mentions_in(file: PromptFile) -> list[ToolMention]:
    """With offsets in the file."""
    from .mentions import mentions_in

    found = []
    for prompt in prompts_in(file):
        found += [hit._replace(offset=prompt.offset + hit.offset) for hit in mentions_in(prompt.text)]
    return found


@once_for_each_setup
def mentions_by_file(setup: Setup) -> list[tuple[PromptFile, list[ToolMention]]]:
    """Of the files that may have a call which fails on V2."""
    found = []
    for file in prompt_files(setup).files:
        if any(may_name_a_tool(prompt.text) for prompt in prompts_in(file)):
            found.append((file, tool_mentions_in(file)))
    return found


def may_name_a_tool(text: str) -> bool:
    return any(word in text for word in _WORDS) or any(re.search(cue, text) for cue in _CUES)
