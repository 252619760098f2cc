"""Reads the files that OpenCode would read for a target."""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...findings import Finding
from ...models.validation import check, drop_bad_values, unreadable
from ...opencode.file_names import as_text
from ...opencode.locations import home_folder
from ...plans import Change, Options, Target, Unproved
from ...setups import ANY_HOME, Place, Setup, Source
from ...syntax.limits import MAX_FILE_BYTES
from ...syntax.tree import ParseError, Unsupported
from ..files import DiskFiles, NotExaminedError, not_examined, raise_unless_absent
from .listing import further_skills, sources_in
from .places import Context, context_of, own_places
from .variables import held_sources, named_file

_MACOS_RESOURCE_MARK = b"\x00\x05\x16\x07"


def load_setup(
    target: Target,
    options: Options,
    pending: Sequence[Change] = (),
    *,
    like_v2: bool = False,
    parsed: Iterable[Source] = (),
    disk: DiskFiles | None = None,
) -> tuple[Setup, list[Finding]]:
    """The readable files, as they would be after `pending`, and a finding for each of the others.

    With `like_v2`, a bad value in a config file costs only what V2 drops for it. A file that equals one
    of the `parsed` sources is not parsed again, and what `disk` has examined is not examined again.
    """
    files = (disk or DiskFiles(target)).after(pending)
    loader = _SourceLoader(files, like_v2, {source: source for source in parsed})
    environment = {}
    if options.read_global:
        environment = {name: os.environ[name] for name in os.environ if name.startswith("OPENCODE_")}
    is_config_folder = target.kind in ("folder", "global")
    has_context = options.read_global and not is_config_folder
    context = Context([], None)
    try:
        if has_context:
            context = context_of(target, files, environment)
        for place in context.places:
            loader.read_context(place)
        loader.read_all(_own_sources(target, files))
        if has_context:
            loader.read_all(named_file(files, environment, loader.sources))
            loader.read_all(held_sources(environment))
        loader.read_all(further_skills(files, loader.sources, read_global=options.read_global))
    except NotExaminedError as error:
        loader.findings.append(not_examined(error, target.root))
    setup = Setup(
        (*context.places, *own_places(target)),
        tuple(loader.sources),
        files,
        target.starts,
        in_git=target.kind != "project" or files.exists(".git"),
        is_config_folder=target.kind != "project",
        is_global=target.kind == "global",
        home=_home(options),
        below_home=files.depth_below_home is not None,
        is_home_layer=_is_home_layer(target),
        environment=environment,
        profile=context.profile,
        unproved=tuple(loader.unproved),
        broken=tuple(loader.broken),
        inner_instructions=target.inner_instructions,
        inner_agents_files=target.inner_agents_files,
    )
    return setup, loader.findings


def _own_sources(target: Target, files: DiskFiles) -> Iterator[Source]:
    if target.kind == "file":
        # Whatever it is called, it is read as an opencode.json is.
        yield Source(target.config_files[0], Place("named", "", ""), "config", "opencode.json", "")
        return
    for place in own_places(target):
        yield from sources_in(files, place)


def _home(options: Options) -> str:
    home = home_folder()
    if home is None or not options.read_global:
        return ANY_HOME
    return as_text(home.as_posix())


def _is_home_layer(target: Target) -> bool:
    if target.kind != "folder":
        return False
    home = home_folder()
    return home is not None and target.root == (home / ".opencode").resolve()


@dataclass(eq=False, repr=False)
class _SourceLoader:
    """Reads files into sources, with a finding for each that it cannot."""

    files: DiskFiles
    like_v2: bool
    parsed: dict[Source, Source]
    sources: list[Source] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unproved: list[Unproved] = field(default_factory=list)
    broken: list[Source] = field(default_factory=list)

    def read_context(self, place: Place) -> None:
        try:
            self.read_all(sources_in(self.files, place))
        except NotExaminedError as error:
            if not place.is_managed:
                raise
            self._leave_out(self.files.spell(Path(error.filename)), f"It cannot be read: {error.strerror}.")

    def read_all(self, listing: Iterable[Source]) -> None:
        for listed in listing:
            try:
                self._read(listed)
            except ParseError as error:
                self._report(listed, error)

    def _report(self, listed: Source, error: ParseError) -> None:
        """Context that OpenCode may read is named, even where the user cannot mend it."""
        place = listed.place
        if place.is_variable:  # The message could quote its value.
            self._leave_out(listed.path, "Its value cannot be read as configuration.")
        elif place.is_managed:
            self._leave_out(listed.path, f"It cannot be read: {error.message}.")
        elif findings := unreadable(listed, error):
            self.findings += findings
        elif isinstance(error, Unsupported):
            self._leave_out(listed.path, f"It cannot be read: {error.message}.")
        elif listed.kind != "skill" and not place.is_above_git_root:
            why = f"It cannot be read: {error.message}. V2 drops the {listed.kind} {listed.name}."
            if place.kind == "global":  # A job for `--global`, and not for each project.
                self.unproved.append(Unproved("broken", why, listed.path))
            else:
                self._leave_out(listed.path, why)

    def _leave_out(self, path: str, why: str) -> None:
        self.unproved.append(Unproved("unreadable", why, path))

    def _read(self, listed: Source) -> None:
        if listed.place.is_variable:
            check(listed)
            self.sources.append(listed)
            return
        content = _content(self.files, listed)
        if content.startswith(_MACOS_RESOURCE_MARK) and "/._" in listed.path:
            # It has no header and so no rules. Giving it one would destroy it.
            if not listed.personal:
                detail = (
                    f"V1 and V2 load it as the {listed.kind} {listed.name}. It is left as it is, unproved."
                )
                self.findings.append(Finding("macos-resource-file", listed.path, None, None, detail))
            return
        text = content.decode("utf-8", "surrogateescape")
        source = Source(listed.path, listed.place, listed.kind, listed.name, text, listed.loose)
        if self.parsed:
            source = self.parsed.get(source, source)
        if source.kind == "config" and source.place.is_above_git_root:
            list(drop_bad_values(source))  # Only V2 reads it, and keeps the rest of it.
        elif source.kind == "config" and self.like_v2:
            self.findings += drop_bad_values(source)
        try:
            check(source)
        except ParseError:
            if source.kind in ("agent", "mode", "command") and not source.personal:
                self.broken.append(source)
            raise
        self.sources.append(source)


def _content(files: DiskFiles, listed: Source) -> bytes:
    try:
        content = files.read_at_most(listed.path, MAX_FILE_BYTES + 1)
    except OSError as error:
        if listed.personal:  # Its other faults pass in silence, because OpenCode drops it for them too.
            raise_unless_absent(error, files.locate(listed.path))
        raise Unsupported(f"the file cannot be opened ({error.strerror})", 1) from None
    if len(content) > MAX_FILE_BYTES:
        raise Unsupported(f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes", 1)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # Read as UTF-8 it has no header, so its rules would be passed over in silence.
        raise Unsupported("the file is not UTF-8; save it in that encoding", 1)
    return content
