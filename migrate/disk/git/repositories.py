"""What git ignores, in whichever repository a path lies. It starts git only where a pattern may match."""

import os
from collections.abc import Iterable

from ...setups import IgnoreRule
from ..search.paths import is_git_root, upwards
from .ignore_files import IgnoreFiles


class Repository:
    """Paths are relative to its root, with `/`."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._ignore_files = IgnoreFiles(root)
        self._rules: dict[str, IgnoreRule | None] = {}
        self._tracked_below: dict[str, set[str]] = {}

    def ignored(self, paths: list[str]) -> dict[str, IgnoreRule]:
        """A tracked file is not among them, but a folder that holds one may be."""
        new = [path for path in paths if path not in self._rules]
        self._rules.update(dict.fromkeys(new))
        suspects = [path for path in new if self._ignore_files.may_ignore(path)]
        if suspects:
            self._rules.update(self._ask_git(suspects))
        return {path: rule for path in paths if (rule := self._rules[path])}

    def _ask_git(self, paths: list[str]) -> dict[str, IgnoreRule]:
        from . import questions

        try:
            rules = questions.ignore_rules(self.root, paths)
            for top in {path.partition("/")[0] for path in rules} - self._tracked_below.keys():
                self._tracked_below[top] = questions.tracked(self.root, [top])
        except questions.NoAnswerError as error:
            return dict.fromkeys(paths, IgnoreRule("", 0, "", doubt=str(error)))
        untracked = [path for path in rules if path not in self._tracked_below[path.partition("/")[0]]]
        return {
            path: rules[path]._replace(file=os.path.join(self.root, rules[path].file)) for path in untracked
        }


class Repositories:
    """Paths are absolute, with no link among their parents. A folder that is yet to be made ends in `/`."""

    def __init__(self) -> None:
        self._by_folder: dict[str, Repository | None] = {}

    def ignored(self, paths: Iterable[str]) -> dict[str, IgnoreRule]:
        asked: dict[Repository, dict[str, str]] = {}
        for path in paths:
            if repository := self._holder_of(path):
                inside = path[len(repository.root) :].replace(os.sep, "/").lstrip("/")
                asked.setdefault(repository, {})[inside] = path
        rules = {}
        for repository, by_inside in asked.items():
            for inside, rule in repository.ignored(list(by_inside)).items():
                rules[by_inside[inside]] = rule
        return rules

    def _holder_of(self, path: str) -> Repository | None:
        folder = os.path.dirname(path.rstrip("/"))
        if folder not in self._by_folder:
            self._by_folder[folder] = self._nearest_above(folder)
        return self._by_folder[folder]

    def _nearest_above(self, start: str) -> Repository | None:
        for folder in upwards(start):
            if folder not in self._by_folder and is_git_root(folder):
                self._by_folder[folder] = Repository(folder)
            if folder in self._by_folder:
                return self._by_folder[folder]
        return None
