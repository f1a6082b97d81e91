"""What part a file plays, told from its path."""

import re
from functools import lru_cache
from typing import Literal

from signals.text.english import word_set

# code: the product and its configuration. aside: tests, mocks, migrations, workflows and the like, where a
# dead name lingers. prose: documents. other: binary, generated or vendored, and never searched.
Role = Literal["code", "aside", "prose", "other"]


SOURCE_EXTENSIONS = word_set(
    "py pyi ts tsx mts cts js jsx mjs cjs vue svelte astro go rs java kt kts scala groovy cs fs razor cshtml"
    " rb rake erb php swift m mm c h cc cpp cxx hpp hh dart ex exs heex erl hs ml clj cljs lua zig nim jl r"
    " sh bash zsh fish ps1 bat sql proto graphql gql prisma tf nix sol gd css scss less xaml templ vim el"
)
PROSE_EXTENSIONS = word_set("md mdx mdc markdown rst adoc org tex")
_BINARY = word_set(
    "png jpg jpeg gif webp ico icns svg pdf woff woff2 ttf otf eot mp3 mp4 wav ogg mov webm zip gz tgz xz jar"
    " dll so dylib exe bin wasm pyc db sqlite parquet npy pt onnx map lock lockb sum csv tsv po log"
)
DATA_EXTENSIONS = (
    PROSE_EXTENSIONS
    | _BINARY
    | word_set(
        "json jsonc json5 jsonl yaml yml toml ini cfg conf xml html htm txt env example sample template tmpl"
        " tpl j2 jinja hbs properties gradle csproj fsproj sln slnx props targets plist xcodeproj cmake mk"
        " mod gemspec ipynb pkl hcl tfvars service snap bats feature"
    )
)

_OTHER = re.compile(
    r"(?:^|/)(?:node_modules|\.yarn|\.next|dist|storybook-static|site-packages)/|[.-]min\.(?:js|css)$|-lock\.(?:json|yaml)$"
)
_PROSE = re.compile(
    r"(?:^|/)(?:(?:CHANGELOG|CHANGES|HISTORY|NEWS|LICENSE|README|llms)[^/.]*(?:\.txt)?|\.\w+rules)$"
    r"|(?:^|/)\.(?:specstory|taskmaster|beads|serena)/"
)
_TEST = re.compile(
    r"(?:^|/)(?:_*(?:tests?|specs?|mocks?|fixtures?|snapshots?)_*|e2e|testdata|test[_-]\w+|[\w.]+Tests?)/"
    r"|(?:^|/)(?:test_|conftest|mock_)[^/]*$|[._-](?:test|spec|mock|stories)s?\.\w+$|[a-z]Tests?\.\w+$"
)
_ASIDE = re.compile(
    r"(?:^|/)(?:docs?|examples?|samples?|migrations?|migrate|alembic|archived?|\.github|\.claude|\.vscode)/"
    r"|\.(?:snap|txt|jsonl|ipynb|patch|diff|bak|old|orig|backup)$|ignore$"
)
_BUILD_FILES = (
    *("file", "package.json", "composer.json", "deno.json", "toml", ".mod", ".mk", ".just", ".rake", ".txt"),
    *("mix.exs", "deno.jsonc", ".csproj", ".props", ".lock", ".lockb", "file.yml", "file.yaml", "-lock.yaml"),
    *("pubspec.yaml", "pom.xml", "gradle", "gradle.kts", "-version", "-versions", "nvmrc"),
)


def may_be_build_file(path: str) -> bool:
    """A quick test that every manifest, task file and lock file passes."""
    return path.endswith(_BUILD_FILES)


def extension(path: str) -> str:
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if stem else ""


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


@lru_cache(maxsize=20_000)
def is_searched(path: str) -> bool:
    """A quick `role(path) in ("code", "aside")`."""
    suffix = extension(path)
    return not (suffix in _BINARY or suffix in PROSE_EXTENSIONS or _OTHER.search(path) or _PROSE.search(path))


@lru_cache(maxsize=20_000)
def role(path: str) -> Role:
    if not is_searched(path):
        return "other" if extension(path) in _BINARY or _OTHER.search(path) else "prose"
    return "aside" if is_test(path) or _ASIDE.search(path) else "code"


def is_product_source(path: str) -> bool:
    return role(path) == "code" and extension(path) in SOURCE_EXTENSIONS
