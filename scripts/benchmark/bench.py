"""Runs and times the programs that the benchmark compares."""

import compileall
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import mean, median

from ocmigrate.live.v2 import V2Server

from scripts.comparison.observe import Project, Tree, disarmed, write_project
from scripts.real import releases

CHECKOUT = Path(__file__).parents[2]
_WARM_SAMPLE = 40
_WARM_UP_PAIRS = 5
_PAIRS_PER_REPEAT = 8
_RSS_UNIT = {"darwin": 1}.get(sys.platform, 1024)


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float
    """Of the largest process."""
    stderr: str


@dataclass(frozen=True)
class Paired:
    """Medians. The ratio is that of the pairs, in which the machine's drift cancels out."""

    first: float
    second: float
    ratio: float


@dataclass(frozen=True)
class Build:
    """One revision of ocmigrate, laid out and compiled as an installation is."""

    name: str
    folder: Path

    def run(self, *arguments: str | Path, codes: tuple[int, ...] = (0, 1)) -> Usage:
        """The whole process, from its start to its end."""
        command = [sys.executable, "-m", "ocmigrate", *arguments]
        environment = {**os.environ, "PYTHONPATH": str(self.folder)}
        with tempfile.TemporaryFile() as log:
            started = time.perf_counter()
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log, env=environment)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            stderr = log.read().decode()
        if process.returncode not in codes or "Traceback" in stderr or "internal-error" in stderr:
            sys.exit(
                f"{arguments} gave exit {process.returncode}, so its time means nothing:\n{stderr[-2000:]}"
            )
        return Usage(seconds, usage.ru_maxrss * _RSS_UNIT / 1e6, stderr)


class Bench:
    def __init__(
        self, scratch: Path, trees: list[Tree], repeats: int, fleet_size: int, against: str | None
    ) -> None:
        """`against` is an earlier commit, to be timed in the same run."""
        self.trees, self.repeats, self.fleet_size = trees, repeats, fleet_size
        self.program = releases.installed(releases.V2[0])
        self._folders = (scratch / str(number) for number in count())
        self.current = self._build("the checkout", CHECKOUT)
        self.builds = [self.current]
        if against:
            self.builds.append(self._build(against, self._exported(against)))
        os.environ["HOME"] = str(self.folder())
        for name in [name for name in os.environ if name.startswith(("XDG_", "OPENCODE_"))]:
            del os.environ[name]

    def _exported(self, commit: str) -> Path:
        archive = subprocess.check_output(["git", "archive", commit, "migrate", "mappings"], cwd=CHECKOUT)
        folder = self.folder()
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        return folder

    def _build(self, name: str, checkout: Path) -> Build:
        folder = self.folder()
        shutil.copytree(checkout / "migrate", folder / "ocmigrate")
        shutil.copytree(checkout / "mappings", folder / "ocmigrate/mappings")
        compileall.compile_dir(folder, quiet=1, force=True)
        return Build(name, folder)

    def folder(self) -> Path:
        folder = next(self._folders)
        folder.mkdir()
        return folder

    def project(self, tree: Tree) -> Path:
        folder = self.folder()
        write_project(folder, Project(tree))
        return folder

    def cold_start(self, tree: Tree) -> Callable[[], float]:
        """A timer of V2, from its start until it has listed a project's agents."""
        project, home = self.project(disarmed(tree)), self.folder()

        def seconds() -> float:
            started = time.perf_counter()
            with V2Server(self.program, home) as server:
                server.agents(project)
                return time.perf_counter() - started

        return seconds

    def warm_load(self) -> float:
        """The mean over set-ups that a running server has not seen before."""
        sample = self.trees[:: max(1, len(self.trees) // _WARM_SAMPLE)]
        seconds = []
        with V2Server(self.program, self.folder()) as server:
            for tree in (*sample[:3], *sample):
                project, started = self.project(disarmed(tree)), time.perf_counter()
                server.agents(project)
                seconds.append(time.perf_counter() - started)
                server.forget(project)
        return mean(seconds[-len(sample) :])

    def alternating(self, timers: Sequence[Callable[[], float]]) -> list[float]:
        """The median of each timer, run in turns. A first round fills the caches, and is not counted."""
        rounds = [[timer() for timer in timers] for _ in range(self.repeats + 1)]
        return [median(times) for times in zip(*rounds[1:], strict=True)]

    def paired(self, first: Callable[[], float], second: Callable[[], float]) -> Paired:
        """For two timers that are nearly level. They take turns to lead, since V2 speeds up as it warms."""
        pairs = []
        for number in range(_WARM_UP_PAIRS + _PAIRS_PER_REPEAT * self.repeats):
            if number % 2 == 0:
                pairs.append((first(), second()))
            else:
                earlier = second()
                pairs.append((first(), earlier))
        del pairs[:_WARM_UP_PAIRS]
        firsts, seconds = zip(*pairs, strict=True)
        return Paired(median(firsts), median(seconds), median(one / other for one, other in pairs))
