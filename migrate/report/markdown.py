"""The report for a pull request's body. It holds no diff, and so no secret."""

from collections.abc import Iterable, Iterator

from ..findings import Finding
from ..outcomes import Outcome, file_name
from .base import Report
from .escaping import code_block, code_span, counted
from .grouping import Line, grouped
from .json_report import action_of
from .tally import project_name, verdict

# GitHub refuses a body of more than 65,536 characters.
_ROOM = 60_000
_CHANGES_LISTED = 50
_PROJECTS_LISTED = 200


class MarkdownReport(Report):
    """The summary comes first, so the details are held back, as far as there is room for them."""

    def begin(self) -> None:
        self._details: list[str] = []
        self._size = 0

    def settled(self, outcome: Outcome) -> None:
        if self.tally.in_detail and (self.tally.verbose or self._size < _ROOM):
            blocks = list(self._project(outcome))
            self._details += blocks
            self._size += sum(map(len, blocks))

    def finish(self) -> None:
        tally = self.tally
        title = "## OpenCode V2 audit" if tally.mode == "audit" else "## OpenCode V2 migration"
        blocks = [title, *(self._summary() if tally.expected > 1 else ())]
        blocks += self._details if tally.expected else ["No OpenCode configuration was found."]
        blocks += self._findings(tally.notes, "###")
        text = ""
        for block in blocks:
            if len(text) + len(block) > _ROOM and not tally.verbose:
                text += "_The rest is left out for length. `--verbose` gives all of it._\n\n"
                break
            text += f"{block}\n\n"
        self.terminal.emit(text.removesuffix("\n").encode())

    def _summary(self) -> Iterator[str]:
        tally = self.tally
        yield from tally.summary()
        if tally.findings:
            rows = [
                f"| {kind.severity} | {_prose(kind.title)} (`{kind.code}`) "
                f"| {tally.findings[kind.code]:,} | {tally.projects_with[kind.code]:,} |"
                for kind in tally.kinds()
            ]
            yield "### Findings by kind"
            yield "\n".join(["| Severity | Kind | Findings | Projects |", "|---|---|--:|--:|", *rows])
        if tally.attention:
            yield "### Projects that need attention"
            rows = [f"- {code_span(a.project)}: {a.status}, {code_span(a.reason)}" for a in tally.attention]
            yield self._listed(rows, _PROJECTS_LISTED)

    def _project(self, outcome: Outcome) -> Iterator[str]:
        plan, level = outcome.plan, "###"
        if self.tally.expected > 1:
            level = "####"
            yield f"### {code_span(project_name(plan.root))}"
        yield verdict(outcome, self.tally.mode)
        if plan.proved:
            yield f"{'Checked' if self.tally.mode == 'audit' else 'Proved'}: {code_span(plan.proved)}"
        yield from self._findings(plan.findings, level)
        if plan.changes:
            rows = [
                f"- {action_of(change)} "
                + (f"{code_span(file_name(change.moved_from, plan.root))} to " if change.moved_from else "")
                + code_span(file_name(change.path, plan.root))
                for change in plan.changes
            ]
            yield f"{level} Changes"
            yield self._listed(rows, _CHANGES_LISTED)

    def _findings(self, findings: Iterable[Finding], level: str) -> Iterator[str]:
        for group in grouped(findings, complete=self.tally.verbose):
            kind = group.kind
            yield f"{level} {kind.severity.capitalize()}: {_prose(kind.title)} (`{kind.code}`)"
            for advice, lines in group.lines_by_advice.items():
                yield "\n".join(map(_item, lines))
                if advice:
                    # Only the kind's own advice is sure to hold nothing from the project.
                    own = advice == kind.advice
                    yield (
                        code_block(advice) if "\n" in advice else _prose(advice) if own else code_span(advice)
                    )
            if group.left_out:
                yield f"And {counted(group.left_out, 'more finding')} of this kind."

    def _listed(self, rows: list[str], limit: int) -> str:
        if len(rows) > limit and not self.tally.verbose:
            rows = [*rows[:limit], f"- and {len(rows) - limit:,} more"]
        return "\n".join(rows)


def _item(line: Line) -> str:
    if "\n" in line.detail:
        detail = "\n  " + code_block(line.detail).replace("\n", "\n  ")
    else:
        detail = f" {code_span(line.detail)}"
    likewise = f"\n  - likewise {code_span(line.likewise)}" if line.likewise else ""
    return f"- {code_span(line.places)}:{detail}{likewise}"


def _prose(text: str) -> str:
    """Our own words, in which only backticks are markup."""
    parts = text.split("`")
    parts[::2] = ("".join(f"\\{c}" if c in "\\*_<>[]|~&" else c for c in part) for part in parts[::2])
    return "`".join(parts)
