"""The files of one project as values: the input of the translator and of both models."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Literal, NamedTuple, Protocol, TypeVar, TypeVarTuple, cast

from .opencode.sources import LayerName
from .plans import Unproved
from .syntax.documents import Document, parse_document

SourceKind = Literal["config", "agent", "mode", "command", "skill"]
ANY_HOME = "/home/user"
_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


class Place(NamedTuple):
    """A folder in which OpenCode looks, or a variable. `mappings/sources.toml` describes the kinds."""

    kind: LayerName
    path: str
    start: str | None
    """The start folder that brings it in. None marks the user's own layers, which are only context."""
    height: int = 0
    """How many folders above the project's root it is brought in."""

    @property
    def is_above_git_root(self) -> bool:
        return self.kind in ("above", "above-dot")

    @property
    def surrounds_project(self) -> bool:
        """It counts because of where the project lies, whoever starts OpenCode there."""
        return self.is_above_git_root or self.kind in ("parent", "parent-dot")

    @property
    def is_managed(self) -> bool:
        return self.kind in ("managed", "moved-managed")

    @property
    def is_variable(self) -> bool:
        return self.kind in ("content", "permission")

    def join(self, name: str) -> str:
        if not self.path or name.startswith("/"):
            return name
        return f"{self.path.removesuffix('/')}/{name}"

    def applies_at(self, start: str) -> bool:
        return not self.start or start == self.start or start.startswith(self.start + "/")


class Repair(NamedTuple):
    """What was done to a header that OpenCode cannot read."""

    original: str
    """The text on disk."""
    readings: tuple[str, ...]
    """How each broken part was read."""
    reservations: tuple[str, ...]
    """What a person should check."""


@dataclass(frozen=True)
class Source:
    """A config file or a markdown definition."""

    path: str
    """Relative to the project. The user's own start with `~` or `/`, or are a variable's name."""
    place: Place
    kind: SourceKind
    name: str
    """The id that the path gives a definition; for a config file, the file's name."""
    text: str
    loose: bool = False
    """A SKILL.md that lies directly in a folder of skills."""
    repair: Repair | None = None
    """Set where `text` holds a repaired header."""
    left_out: frozenset[str] = frozenset()
    """The fields that `--keep-v1` has added. They are in the text, and not in the tree."""

    @property
    def text_on_disk(self) -> str:
        if self.repair:
            return self.repair.original
        return self.text

    @property
    def is_revived(self) -> bool:
        """`text` holds keys again that an earlier ocmigrate had set aside."""
        return self.repair is not None and not self.repair.readings

    @cached_property
    def personal(self) -> bool:
        return self.place.start is None

    def parse(self, *, editable: bool = True) -> Document:
        strict_json = self.path.endswith(".json")
        editable = editable or bool(self.left_out)
        document = parse_document(
            self.text, markdown=self.kind != "config", comments_allowed=not strict_json, editable=editable
        )
        if self.left_out:
            for entry in document.root.walk():
                if entry.field in self.left_out:
                    entry.retire()
        return document

    @cached_property
    def document(self) -> Document:
        """Shared and read-only. To edit, `parse` afresh."""
        return self.parse(editable=False)


class IgnoreRule(NamedTuple):
    """The pattern by which git ignores a path."""

    file: str
    line: int
    pattern: str
    doubt: str = ""
    """Why git could not be asked. The path may be ignored, and the rest is empty."""

    @property
    def clause(self) -> str:
        if self.doubt:
            return "which git may ignore"
        return f"which git ignores ({self.file}:{self.line})"


class Files(Protocol):
    """Read-only access to whatever else lies on disk. Paths are spelt as in `Source.path`."""

    def read(self, path: str) -> bytes | None:
        """The content, or None unless it is a readable regular file."""

    def exists(self, path: str) -> bool:
        """True for a dangling link too."""

    def is_folder(self, path: str) -> bool: ...

    def is_link(self, path: str) -> bool: ...

    def names(self, folder: str) -> list[str]:
        """The sorted names in a folder; empty if there is none."""

    def resolve(self, path: str) -> str:
        """The absolute path with links followed."""

    def canonical(self, path: str) -> str:
        """The path with links followed, so that two spellings of one file are equal."""

    def writable(self, path: str) -> bool:
        """Whether the path, links followed, lies inside what the user gave."""

    def ignored(self, paths: Iterable[str]) -> dict[str, IgnoreRule]:
        """Those that git would leave out of a commit. They need not exist. Ask for many at once."""


@dataclass(frozen=True, eq=False, repr=False)
class Setup:
    """All files of one project, and the user's own layers."""

    places: tuple[Place, ...]
    sources: tuple[Source, ...]
    files: Files
    starts: tuple[str, ...] = ("",)
    in_git: bool = True
    is_config_folder: bool = False
    """The subject is the global folder, or is laid out like it. Its place has the start ""."""
    is_global: bool = False
    """The subject is this user's own global folder."""
    home: str = ANY_HOME
    """What `~` stands for. It is never written into a file."""
    below_home: bool = False
    """V2 reads `~/.opencode` only as one of the folders above a project."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """The `OPENCODE_*` variables that are set; empty when the user's own layers are ignored."""
    profile: Place | None = None
    """The place that OPENCODE_CONFIG_DIR names."""
    is_home_layer: bool = False
    """The subject is `~/.opencode`, which outranks a project's own config files."""
    unproved: tuple[Unproved, ...] = ()
    """The sources that are there and could not be read."""
    broken: tuple[Source, ...] = ()
    """The project's agents and commands whose headers could not be read."""
    inner_instructions: tuple[str, ...] = ()
    """The folders below the root that hold a CLAUDE.md or CONTEXT.md, and no AGENTS.md."""
    inner_agents_files: tuple[str, ...] = ()
    """Each AGENTS.md below the root."""

    @cached_property
    def worked_out(self) -> dict[object, object]:
        """See `once_for_each_setup`."""
        return {}

    @cached_property
    def skills_by_folder(self) -> Mapping[str, Source]:
        skills = [source for source in self.sources if source.kind == "skill" and not source.loose]
        return {posixpath.dirname(skill.path): skill for skill in skills}

    def only_personal(self) -> "Setup":
        return replace(self, sources=tuple(source for source in self.sources if source.personal))

    def only_global_folder(self) -> "Setup":
        personal = self.only_personal().sources
        return replace(self, sources=tuple(source for source in personal if source.place.kind == "global"))

    @property
    def is_global_folder_replaced(self) -> bool:
        """V2 reads the folder of OPENCODE_CONFIG_DIR in its place."""
        return self.profile is not None and self.profile.kind != "global"

    def without_variables(self) -> "Setup":
        if not self.environment and self.profile is None:
            return self  # With the work that has been done on it.
        return replace(self, environment={}, profile=None)

    def without_personal(self) -> "Setup":
        """The project as a teammate with no settings of their own sees it."""
        own = tuple(source for source in self.sources if not source.personal)
        if len(own) == len(self.sources):
            return self.without_variables()
        return replace(self, sources=own, environment={}, profile=None)


def once_for_each_setup(
    work: Callable[[Setup, *_Arguments], _Result],
) -> Callable[[Setup, *_Arguments], _Result]:
    """A cache that ends with the set-up, and so keeps no project's files in memory."""

    @wraps(work)
    def remembered(setup: Setup, *arguments: *_Arguments) -> _Result:
        key = work, arguments
        if key not in setup.worked_out:
            setup.worked_out[key] = work(setup, *arguments)
        return cast(_Result, setup.worked_out[key])

    return remembered


def enclosing_skill(source: Source, setup: Setup) -> Source | None:
    """The outermost other skill in whose folder it lies."""
    parts = source.path.split("/")
    for depth in range(1, len(parts)):
        other = setup.skills_by_folder.get("/".join(parts[:depth]))
        if other and other is not source:
            return other
    return None
