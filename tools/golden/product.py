"""The installed `observerd audit` as a checker."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from tools import installed
from tools.golden.cases import Case
from tools.golden.runs import Checker, Output, total_spend
from tools.installed import ToolError
from tools.relay.folder import Folder
from tools.relay.server import serving

TIMEOUT_SECONDS = 600  # Without a model. With one, the audit takes as long as its answerer.


@dataclass(frozen=True)
class Product:
    """Audits each case from an empty store. `{case}` in `base_url` stands for the name of the case."""

    arguments: Sequence[str] = ()
    settings: Sequence[str] = ()
    base_url: str | None = None
    audits: int = 1  # in a row, on one store. The last is scored, with the spending of all

    def __call__(self, case: Case, repo: Path) -> Output:
        notes = [word for name in case.files for word in ("--note", str(repo / name))]
        audit = ["audit", str(repo), *notes, "--all", "--format", "json", "--fail-on", "never"]
        with installed.throwaway_home() as home:
            for setting in self.settings:
                self._run(["config", "set", *setting.split("=", 1)], case, home)
            printed = [self._run([*audit, *self.arguments], case, home) for _ in range(self.audits)]
        try:
            outputs = [msgspec.json.decode(report, type=Output) for report in printed]
        except msgspec.DecodeError as error:
            raise ToolError(f"observerd printed no audit report: {error}") from error
        return msgspec.structs.replace(outputs[-1], spend=total_spend(outputs))

    def _run(self, arguments: list[str], case: Case, home: Path) -> str:
        model = (
            installed.model_environment(self.base_url.replace("{case}", case.name)) if self.base_url else {}
        )
        done = installed.run(arguments, home, extra_env=model, timeout=None if model else TIMEOUT_SECONDS)
        if done.returncode:
            crash = home / "observerd/logs/last-crash.txt"  # About to go, with the rest of the home.
            detail = (crash.read_text(errors="replace") if crash.exists() else "") + done.stderr
            raise ToolError(f"observerd {arguments[0]} exited {done.returncode}: {detail.strip()[-1200:]}")
        return done.stdout


@contextmanager
def through_relay(product: Product, folder: Path, cases: Sequence[Case]) -> Iterator[Checker]:
    """The product with the anthropic back end, each case in a lane that is finished when its audit ends."""
    with serving(Folder(folder)) as relay:
        for case in cases:
            relay.open_lane(case.name)
        arguments = ["--backend", "anthropic", "--yes", *product.arguments]
        relayed = replace(product, arguments=arguments, base_url=f"{relay.url}/{{case}}")

        def checker(case: Case, repo: Path) -> Output:
            try:
                return relayed(case, repo)
            finally:
                relay.folder.lane(case.name).finish()

        yield checker
