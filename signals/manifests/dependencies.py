"""The packages, tools and runtimes that a manifest asks for, with their versions as written."""

import posixpath
import re
from collections.abc import Callable, Iterator

from signals.manifests.documents import load, strings, table
from signals.manifests.versions import numbers

Pairs = Iterator[tuple[str, str]]

# A lock file shows which package manager is in use.
LOCK_FILES = {
    "poetry.lock": "poetry",
    "uv.lock": "uv",
    "pipfile.lock": "pipenv",
    "pdm.lock": "pdm",
    "yarn.lock": "yarn",
    "pnpm-lock.yaml": "pnpm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}

# What may follow a requirement on its line: a marker, a comment, an option of pip's or a continuation.
_AFTER_REQUIREMENT = re.compile(r"[;#\\]|\s--")
_MAX_REQUIREMENT = 500


def dependencies(path: str, text: str) -> dict[str, str]:
    """By canonical name. Runtimes count too: "node", "python", "go", "rust", "ruby", "php", "dotnet"."""
    reader = _reader(path)
    found: dict[str, list[str]] = {}
    for name, version in reader(path, text) if reader and text else ():
        versions = found.setdefault(canonical(name), [])
        if version.strip() and (not versions or numbers(version)):
            versions.append(version.strip())
    # A library is developed with one version, and may support older ones.
    return {name: " || ".join(dict.fromkeys(versions)) for name, versions in found.items()}


def is_manifest(path: str) -> bool:
    return _reader(path) is not None


def canonical(name: str) -> str:
    return name.lower().replace("_", "-")


def _reader(path: str) -> Callable[[str, str], Pairs] | None:
    name = posixpath.basename(path).lower()
    if name.endswith(".txt") and "requirements" in path.lower():
        return _requirements
    return _READERS.get(name) or _READERS.get("*." + name.rpartition(".")[2])


def _versioned(entries: dict[str, object]) -> Pairs:
    for name, entry in entries.items():
        yield name, "".join(strings(table(entry).get("version", entry))[:1])


def _json_package(path: str, text: str) -> Pairs:
    document = load(path, text)
    npm = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "engines")
    for key in (*npm, "require", "require-dev"):
        yield from _versioned(table(document, key))
    for manager in strings(document.get("packageManager")):
        yield manager.partition("@")[0], manager.partition("@")[2].partition("+")[0]


def _requirements(_: str, text: str) -> Pairs:
    from packaging.requirements import InvalidRequirement, Requirement

    for line in text.splitlines():
        try:
            wanted = Requirement(_AFTER_REQUIREMENT.split(line[:_MAX_REQUIREMENT])[0].strip())
        except InvalidRequirement:
            continue
        as_written = sorted(map(str, wanted.specifier), key=line.replace(" ", "").find)
        yield wanted.name, ",".join(as_written)


def _pyproject(path: str, text: str) -> Pairs:
    document = load(path, text)
    project, poetry = table(document, "project"), table(document, "tool", "poetry")
    yield from (("python", version) for version in strings(project.get("requires-python")))
    groups = table(project, "optional-dependencies") | table(document, "dependency-groups")
    lists = [
        project.get("dependencies"),
        *groups.values(),
        table(document, "tool", "uv").get("dev-dependencies"),
    ]
    yield from _requirements(path, "\n".join(line for listed in lists for line in strings(listed)))
    for group in (poetry, *table(poetry, "group").values()):
        yield from _versioned(table(group, "dependencies") | table(group, "dev-dependencies"))
    yield from ((tool, "") for tool in table(document, "tool"))


def _cargo(path: str, text: str) -> Pairs:
    document = load(path, text)
    for part in (table(document, "workspace"), document, *table(document, "target").values()):
        yield from (("rust", version) for version in strings(table(part, "package").get("rust-version")))
        for key in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from _versioned(table(part, key))


def _pubspec(path: str, text: str) -> Pairs:
    document = load(path, text)
    return _versioned(table(document, "dependencies") | table(document, "dev_dependencies"))


def _by_pattern(*patterns: str) -> Callable[[str, str], Pairs]:
    """A pattern's groups are the name and the version. A named group is the version of that name."""

    def read(_: str, text: str) -> Pairs:
        for pattern in patterns:
            for found in re.finditer(pattern, text, re.MULTILINE):
                yield (found.lastgroup, found[1]) if found.lastgroup else (found[1], found[2] or "")

    return read


_MSBUILD = _by_pattern(
    r'<Package(?:Reference|Version) Include="([\w.-]{1,100})"(?: Version="([^"]{1,40})")?',
    r"<TargetFrameworks?>[^<]{0,100}net(?P<dotnet>\d{1,2}\.\d)",
)
_GRADLE = _by_pattern(r"""["'][\w.-]{1,100}:([A-Za-z][\w.-]{0,100})(?::([\d$][\w.{}-]{0,40}))?["']""")
_READERS: dict[str, Callable[[str, str], Pairs]] = {
    "package.json": _json_package,
    "composer.json": _json_package,
    "pyproject.toml": _pyproject,
    "cargo.toml": _cargo,
    "pubspec.yaml": _pubspec,
    "go.mod": _by_pattern(r"^go (?P<go>[\d.]{1,12})", r"^(?:require |\t)(\S{1,200}) v(\S{1,80})$"),
    "gemfile": _by_pattern(r"""^ {0,8}gem ["']([\w-]{1,80})["'](?:, ["']([^"']{1,40})["'])?"""),
    "mix.exs": _by_pattern(r'\{:(\w{1,80}), "([^"]{1,40})"'),
    "pom.xml": _by_pattern(
        r"<artifactId>([\w.-]{1,100})</artifactId>(?:\s{0,80}<version>(\d[^<]{0,40})<)?",
        r"<java\.version>(?P<java>\d{2})<",
    ),
    "build.gradle": _GRADLE,
    "build.gradle.kts": _GRADLE,
    "libs.versions.toml": _by_pattern(r'^([\w-]{1,80}) {0,9}= (?:"(\d[^"]{0,40})")?'),
    "*.csproj": _MSBUILD,
    "*.props": _MSBUILD,
    ".nvmrc": _by_pattern(r"\Av?(?P<node>[\d.]{1,12})"),
    ".node-version": _by_pattern(r"\Av?(?P<node>[\d.]{1,12})"),
    ".python-version": _by_pattern(r"\A(?P<python>[\d.]{1,12})"),
    ".ruby-version": _by_pattern(r"\A(?:ruby-)?(?P<ruby>[\d.]{1,12})"),
    ".bun-version": _by_pattern(r"\A(?P<bun>[\d.]{1,12})"),
    "rust-toolchain.toml": _by_pattern(r'channel = "(?P<rust>[\d.]{1,12})"'),
    ".tool-versions": _by_pattern(r"^([a-z]{1,30}?)(?:js|lang)? (\d[\d.]{0,12})"),
}
