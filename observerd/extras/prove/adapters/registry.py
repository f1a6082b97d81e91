"""The built-in adapters, described without importing any of them."""

import importlib.util
import os
from dataclasses import dataclass

from observerd.extras.prove.scenarios.shape import AdapterChoice


@dataclass(frozen=True, slots=True)
class Entry:
    summary: str
    target: str  # module:class, in this package
    modes: dict[str, str]  # each with its usual address; the first is the default
    settings: tuple[str, ...] = ()
    package: str = ""
    module: str = ""
    url_variable: str = ""
    key_variable: str = ""
    keyed: tuple[str, ...] = ()  # modes that do not work without that key
    plain_http: tuple[str, ...] = ()  # modes that reach a server without the vendor's client

    @property
    def installed(self) -> bool:
        return not self.module or importlib.util.find_spec(self.module) is not None

    def mode(self, choice: AdapterChoice) -> str:
        return choice.mode if choice.mode in self.modes else next(iter(self.modes))

    def base_url(self, choice: AdapterChoice) -> str:
        given = choice.config.get("base_url") or os.environ.get(self.url_variable)
        return (given or self.modes[self.mode(choice)]).rstrip("/")

    def needs_client(self, choice: AdapterChoice) -> bool:
        return not (self.mode(choice) in self.plain_http and self.base_url(choice))


ADAPTERS = {
    "observerd": Entry(
        "observerd's own superseding of agent memory files, in a scratch copy",
        "superseding:Superseding",
        {"scratch": ""},
        settings=("project",),
    ),
    "reference-clean": Entry("A store that forgets properly", "reference:Reference", {"clean": ""}),
    "reference-leaky": Entry(
        "A store that keeps summaries, and shares its search index", "reference:Reference", {"leaky": ""}
    ),
    "reference-overdelete": Entry(
        "A store that erases everybody's memories", "reference:Reference", {"overdelete": ""}
    ),
    "mem0": Entry(
        "Mem0: the open-source package or server, or the platform",
        "mem0:Mem0",
        {"oss": "", "platform": "https://api.mem0.ai", "cloud": "https://api.mem0.ai"},
        settings=("base_url", "infer"),
        package="mem0ai",
        module="mem0",
        url_variable="MEM0_BASE_URL",
        key_variable="MEM0_API_KEY",
        keyed=("platform", "cloud"),
        plain_http=("oss",),
    ),
    "letta": Entry(
        "Letta: core memory blocks and archival passages",
        "letta:Letta",
        {"self-hosted": "http://localhost:8283", "cloud": "https://api.letta.com"},
        settings=("base_url", "model", "embedding"),
        package="letta-client",
        module="letta_client",
        url_variable="LETTA_BASE_URL",
        key_variable="LETTA_API_KEY",
        keyed=("cloud",),
    ),
    "zep": Entry(
        "Zep: episodes, and the graph made from them",
        "zep:Zep",
        {"cloud": "https://api.getzep.com", "self-hosted": "http://localhost:8000"},
        settings=("base_url",),
        package="zep-cloud",
        module="zep_cloud",
        url_variable="ZEP_BASE_URL",
        key_variable="ZEP_API_KEY",
        keyed=("cloud", "self-hosted"),
    ),
}
