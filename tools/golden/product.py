"""The installed `observerd audit` as a checker."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tools import installed
from tools.golden.cases import Case
from tools.golden.runs import Output
from tools.installed import ToolError


@dataclass(frozen=True)
class Product:
    """Audits each case from an empty store. `{case}` in `base_url` stands for the name of the case."""

    arguments: Sequence[str] = ()
    settings: Sequence[str] = ()
    base_url: str | None = None
    timeout: float | None = 600

    def __call__(self, case: Case, repo: Path) -> Output:
        notes = [word for name in case.files for word in ("--note", str(repo / name))]
        audit = ["audit", str(repo), *notes, "--all", "--format", "json", "--fail-on", "never"]
        with installed.throwaway_home() as home:
            for setting in self.settings:
                self._run(["config", "set", *setting.split("=", 1)], case, home)
            printed = self._run([*audit, *self.arguments], case, home)
        try:
            return msgspec.json.decode(printed, type=Output)
        except msgspec.DecodeError as error:
            raise ToolError(f"observerd printed no audit report: {error}") from error

    def _run(self, arguments: list[str], case: Case, home: Path) -> str:
        model = (
            installed.model_environment(self.base_url.replace("{case}", case.name)) if self.base_url else {}
        )
        done = installed.run(arguments, home, extra_env=model, timeout=self.timeout)
        if done.returncode:
            raise ToolError(
                f"observerd {arguments[0]} exited {done.returncode}: {done.stderr.strip()[-800:]}"
            )
        return done.stdout
