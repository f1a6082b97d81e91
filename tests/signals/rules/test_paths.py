import json

import pytest

from tests.support.assessing import alarms, assessed, hints, note, verdicts

CART = "def total(items):\n    return sum(items)\n"


def test_a_deleted_file_is_stale_with_its_commit(world, db):
    repo = world.repo(
        {"src/cart.py": CART, "src/tax.py": "", "CLAUDE.md": "Totals:\nsee `src/cart.py:12`.\n"}
    )
    assert verdicts(repo.root, db) == []

    commit = repo.commit({"src/cart.py": None})
    repo.commit({"README.md": "later"})

    [signal] = alarms(repo.root, db)
    assert (signal.rule, signal.level, signal.broke_in, signal.line) == ("path-deleted", "stale", commit, 2)


@pytest.mark.parametrize(
    ("said", "fixed"),
    [
        ("Totals are in `src/cart.py`.", "Totals are in `src/basket.py`."),
        ("Totals are in `cart.py`.", "Totals are in `basket.py`."),
        ("See [totals](./src/cart.py#L1).", "See [totals](./src/basket.py#L1)."),
        ("合計はsrc/cart.pyにある。", "合計はsrc/basket.pyにある。"),
    ],
)
def test_renames_are_followed_and_fixed_in_the_notes_own_style(world, db, said, fixed):
    repo = world.repo({"src/cart.py": CART, "CLAUDE.md": said})
    first = repo.rename("src/cart.py", "src/trolley.py")
    repo.rename("src/trolley.py", "src/basket.py")

    [signal] = alarms(repo.root, db)
    assert (signal.rule, signal.broke_in, signal.fix) == ("path-renamed", first, fixed)


def test_a_moved_folder_and_a_split_file_are_followed(world, db):
    notes = note("Jobs are in `app/jobs/`.", "Totals are in `app/cart.py`.")
    repo = world.repo({"app/jobs/mail.py": "SEND = 1\n", "app/cart.py": CART, "CLAUDE.md": notes})
    repo.rename("app/jobs", "app/workers")
    repo.commit({"app/cart.py": None, "app/cart/lines.py": "A = 1\n", "app/cart/rules.py": "B = 2\n"})

    fixes = [signal.fix for signal in alarms(repo.root, db)]
    assert fixes == ["Jobs are in `app/workers/`.", "Totals are in `app/cart/`."]


def test_a_path_is_resolved_from_its_heading_its_parent_item_and_its_note(world, db):
    files = dict.fromkeys(("web/ui/menu.ts", "web/api/menu.ts", "cli/ui/menu.ts"), "")
    nested = "## Screens (`ui/`)\n- `menu.ts` draws it\n\n## Other\n- `api/`\n  - `menu.ts` serves it\n"
    repo = world.repo(files | {"web/CLAUDE.md": nested})
    assert verdicts(repo.root, db) == []

    repo.commit({"web/ui/menu.ts": None, "web/ui/page.ts": "export {}"})

    [signal] = alarms(repo.root, db)
    assert (signal.line, signal.message.split()[0]) == (2, "web/ui/menu.ts")


def test_a_path_that_never_existed_is_suspect_only_where_the_note_surely_means_this_repository(world, db):
    notes = note(
        "Refunds are in `src/refund.py`.",
        "For example `src/coupon.py`.",
        "Create `src/gift.py` for that.",
        "Handlers go in `src/<name>.py`, as in `src/my_handler.py`.",
        "Run `pytest src/test_one.py`.",
        "See `src/cart.py`, `cart.py`, `src/` and `CLAUDE.md`.",
        "Stubs are in `src/build/stubs.py`.",
        "It is read/write, on `origin/main`, at `/api/carts`, from `example.com/shop/cart.go`.",
        "Each site has a `src/site.py`.",
    )
    apart = notes.replace("\n", "\n# Next\n")
    files = {"src/cart.py": 'load("src/site.py")\n', ".gitignore": "build/\n", "CLAUDE.md": apart}

    assert verdicts(world.repo(files).root, db) == [("path-missing", "suspect", "src/refund.py")]


def test_a_note_that_was_committed_after_the_deletion_is_suspect_unless_it_knows(world, db):
    repo = world.repo({"src/cart.py": CART, "src/tax.py": ""})
    repo.commit({"src/cart.py": None})
    knowing = ("`src/cart.py` was removed.", "Never use `src/cart.py`.", "`src/cart.py` wurde entfernt.")
    repo.commit({"CLAUDE.md": note("Totals are in `src/cart.py`.", *knowing, "`src/cart.py` は削除済み。")})

    assert [signal for signal in alarms(repo.root, db) if signal.rule == "path-deleted"] == []

    repo.commit({"CLAUDE.md": note("Totals are in `src/cart.py`.", "Totals for old orders: `src/cart.py`.")})

    assert verdicts(repo.root, db) == [("path-deleted", "suspect", "src/cart.py")] * 2


def test_a_log_entry_about_a_deleted_file_is_only_a_hint(world, db):
    repo = world.repo({"src/cart.py": CART, "CLAUDE.md": note("Fixed rounding in `src/cart.py`.")})
    repo.commit({"src/cart.py": None})

    assert verdicts(repo.root, db) == []
    assert ("path-deleted", "src/cart.py") in hints(repo.root, db)


def test_lookalikes_of_deleted_files_raise_nothing(world, db):
    notes = note(
        "Built with Next.js.", "See [lib/old.js](https://example.com/old).", "Put keys in `keys.json`."
    )
    repo = world.repo({"lint/next.js": "", "lib/old.js": "", "keys.json": "{}", "CLAUDE.md": notes})
    repo.commit({"lint/next.js": None, "lib/old.js": None, "keys.json": None, ".gitignore": "keys.json\n"})

    assert verdicts(repo.root, db) == []


def test_a_glob_is_stale_once_its_last_match_goes(world, db):
    notes = note("Handlers are `api/*.server.ts`.", "Specs go in `specs/**/*.ts`.")
    repo = world.repo({"api/x.server.ts": "1", "api/y.server.ts": "2", "CLAUDE.md": notes})
    repo.commit({"api/x.server.ts": None})
    assert verdicts(repo.root, db) == []

    commit = repo.commit({"api/y.server.ts": None})

    assert [(s.rule, s.level, s.broke_in) for s in alarms(repo.root, db)] == [("glob-empty", "stale", commit)]


@pytest.mark.parametrize(("new", "level"), [({}, "suspect"), ({"a/x.api.ts": CART}, "stale")])
def test_a_naming_convention_is_stale_only_once_its_files_get_other_names(world, db, new, level):
    repo = world.repo({"a/x.server.ts": CART, "CLAUDE.md": note("Handlers are `*.server.ts`.")})
    repo.commit({"a/x.server.ts": None} | new)

    assert verdicts(repo.root, db) == [("glob-empty", level, "*.server.ts")]


def test_a_pattern_that_matched_nothing_when_it_was_written_only_prescribes(world, db):
    repo = world.repo({"a.ts": "", "CLAUDE.md": note("Entities are `*.entity.ts`.")})
    repo.commit({"a/x.entity.ts": "1"})
    repo.commit({"a/x.entity.ts": None})

    assert verdicts(repo.root, db) == []


@pytest.mark.parametrize(
    ("said", "level"),
    [
        ("Run `python scripts/seed.py`.", "stale"),
        ("See [the seed](scripts/seed.py).", "stale"),
        ("The data came from `scripts/seed.py`.", "suspect"),
    ],
)
@pytest.mark.parametrize("old", [{}, {"scripts/seed.py": CART}])
def test_what_is_to_be_run_or_followed_needs_no_breaking_commit(world, db, said, level, old):
    repo = world.repo({"scripts/a.py": ""} | old)
    repo.commit(dict.fromkeys(old) | {"scripts/a.py": "1"})
    repo.commit({"CLAUDE.md": note(said)})

    assert [signal.level for signal in alarms(repo.root, db)] == [level]


def test_a_deleted_folder_of_generated_files_may_come_back(world, db):
    repo = world.repo({"api/client/a.ts": "1", "CLAUDE.md": note("`api/client/` is generated.")})
    repo.git("rm", "api/client/a.ts")
    repo.commit({})

    assert verdicts(repo.root, db) == [("path-deleted", "suspect", "api/client/")]


def test_a_package_that_is_named_like_a_deleted_folder_is_stale(world, db):
    notes = note("`label-printer` prints labels.", "`price-feed` fetches prices.")
    files = {"apps/label-printer/a.ts": "", "apps/price-feed/a.ts": "1", "CLAUDE.md": notes}
    repo = world.repo(files)
    repo.commit({"apps/label-printer/a.ts": None})

    assert verdicts(repo.root, db) == [("module-removed", "stale", "label-printer")]


def test_a_missing_outside_path_is_suspect_in_private_memory_only(world, db):
    (world.home / "here.txt").write_text("")
    repo = world.repo({"CLAUDE.md": note("Keys are in `~/shared.txt`.")})
    repo.remember(
        {"keys.md": note("Keys are in `~/gone.txt`.", "Or in `~/here.txt`.", "GET `/api/v1/keys`.")}
    )

    assert verdicts(repo.root, db) == [("outside-path-missing", "suspect", "~/gone.txt")]


def test_an_uncommitted_file_counts_as_present_and_makes_the_claim_wait(world, db):
    repo = world.repo({"src/cart.py": CART, "src/tax.py": "", "CLAUDE.md": "See `src/cart.py`."})
    repo.commit({"src/cart.py": None})
    repo.write({"src/cart.py": CART})

    [result] = assessed(repo.root, db).values()
    assert (result.waiting, [signal for signal in result.signals if signal.level]) == (True, [])


def test_the_command_reports_a_rename_with_its_fix(world):
    repo = world.repo({"src/cart.py": CART, "CLAUDE.md": "See `src/cart.py`.\n"})
    commit = repo.rename("src/cart.py", "src/basket.py")

    [alert] = json.loads(repo.run("audit", "--format", "json", code=1).stdout)["alerts"]
    assert (alert["rule"], alert["broke_in"], alert["fix"]) == (
        "path-renamed",
        commit,
        "See `src/basket.py`.",
    )


def test_a_dotted_module_is_followed_unless_the_code_still_imports_it_so(world, db):
    notes = note("Run `python -m shop.seed`.", "See `shop.cart`.")
    repo = world.repo({"shop/seed.py": "1", "shop/cart.py": CART, "CLAUDE.md": notes})
    repo.commit({"shop/seed.py": None, "shop/cart.py": None, "shop/app.py": "print(shop.cart)\n"})

    assert [signal.subject for signal in alarms(repo.root, db) if signal.rule == "path-deleted"] == [
        "shop/seed"
    ]


def test_plans_and_conditions_may_name_what_is_not_there(world, db):
    text = "If `src/local.py` exists, read it.\n\nFiles to create:\n- `src/refund.py`\n"
    repo = world.repo({"src/cart.py": CART, "src/local.py": "", "CLAUDE.md": text})
    repo.commit({"src/local.py": None})

    assert verdicts(repo.root, db) == []


def test_an_import_of_a_namesake_does_not_excuse_a_wrong_folder(world, db):
    files = {"ui/forms/Radio.svelte": "", "ui/app.ts": 'import "./forms/Radio.svelte";\n'}
    repo = world.repo(files | {"CLAUDE.md": note("See `ui/Radio.svelte`.", "See `forms/Radio.svelte`.")})

    assert verdicts(repo.root, db) == [("path-missing", "suspect", "ui/Radio.svelte")]


def test_a_folder_that_is_now_ignored_may_be_in_every_checkout(world, db):
    repo = world.repo({"data/map.json": '{"size": 3}', "CLAUDE.md": note("Maps are in `data/`.")})
    repo.commit({"data/map.json": None, "samples/map.json": '{"size": 3}', ".gitignore": "data/\n"})
    (repo.root / "data").rmdir()
    repo.commit({"AGENTS.md": note("Your own maps go in `data/`.")})

    assert verdicts(repo.root, db) == [("path-renamed", "suspect", "data/")]


def test_a_system_folder_is_not_the_repositorys_folder_of_that_name(world, db):
    notes = note("Run `/var/www/tools/reset.sh`.", "See `/src/reset.sh`.", "It writes to `/etc/dns.conf`.")
    files = dict.fromkeys(("var/.keep", "tools/reset.sh", "src/cart.py", "etc/dns.conf"), "")
    repo = world.repo(files | {"CLAUDE.md": notes})
    repo.commit({"etc/dns.conf": None})

    assert verdicts(repo.root, db) == [("path-missing", "suspect", "/src/reset.sh")]


def test_the_contents_of_a_planned_folder_are_planned_too(world, db):
    tree = "```\nsrc/\n├── a.py\n├── b.py\n├── c.py\n├── d.py\n└── steps/  # future\n    └── pay/\n```\n"
    repo = world.repo({f"src/{name}.py": "" for name in "abc"} | {"CLAUDE.md": tree})

    assert verdicts(repo.root, db) == [("path-missing", "suspect", "d.py")]


@pytest.mark.parametrize(("heading", "expected"), [("Web best practices", []), ("Layout", ["styles.js"])])
def test_general_advice_may_name_files_that_the_project_lacks(world, db, heading, expected):
    text = f"# {heading}\n" + note("`app/`", "`lib/`", "`public/`", "`styles.js`")
    repo = world.repo({f"{name}/a.js": "" for name in ("app", "lib", "public")} | {"CLAUDE.md": text})

    assert [signal.subject for signal in alarms(repo.root, db)] == expected


@pytest.mark.parametrize(("heading", "levels"), [("Past mistakes", []), ("Layout", ["stale"])])
def test_a_record_of_mistakes_may_name_what_has_gone(world, db, heading, levels):
    repo = world.repo({"src/cart.py": CART, "CLAUDE.md": f"# {heading}\n" + note("Totals in `src/cart.py`")})
    repo.commit({"src/cart.py": None})

    assert [signal.level for signal in alarms(repo.root, db)] == levels


def test_output_that_some_package_ignores_is_not_missing(world, db):
    notes = note("`src/a.ts`", "`src/b.ts`", "`src/c.ts`", "`src/schema.gen.ts`", "`src/d.ts`", "`src/e.ts`")
    files = {f"web/src/{name}.ts": "" for name in "abcd"} | {"src/main.ts": "", "CLAUDE.md": notes}
    repo = world.repo(files | {"web/.gitignore": "*.gen.ts\n", "logs/.gitignore": "*\n!.gitignore\n"})

    assert [signal.subject for signal in alarms(repo.root, db)] == ["src/e.ts"]


def test_a_folder_whose_last_file_was_untracked_lives_on(world, db):
    repo = world.repo({"runs/log.md": "1", "CLAUDE.md": note("Results are in `runs/`.")})
    repo.commit({"runs/log.md": None, ".gitignore": "runs/log.md\n"})
    (repo.root / "runs").rmdir()

    assert verdicts(repo.root, db) == []


@pytest.mark.parametrize(
    "said",
    [
        "See `docs/User Guide.md`.",
        "See [the guide](<docs/User Guide.md>).",
        '```sh\ncat "docs/User Guide.md"\n```',
        "```\ndocs/\n├── User Guide.md  # how to\n└── api.md\n```",
    ],
)
def test_a_path_with_spaces_is_one_path(world, db, said):
    repo = world.repo({"docs/User Guide.md": "Hello", "docs/api.md": "", "CLAUDE.md": said})
    assert (verdicts(repo.root, db), hints(repo.root, db)) == ([], [])

    repo.commit({"docs/User Guide.md": None})

    assert [(s.rule, s.level, s.was_in) for s in alarms(repo.root, db)] == [
        ("path-deleted", "stale", "docs/User Guide.md")
    ]


@pytest.mark.parametrize("cell", ["cart.py", "`cart.py`"])
@pytest.mark.parametrize("more", [{}, {"app/api/cart.py": "X = 1\n"}])
def test_a_file_that_became_a_folder_is_stale_when_a_table_names_it_bare(world, db, cell, more):
    table = f"| File | Role |\n|---|---|\n| {cell} | Totals |\n| tax.py | Rates |\n"
    repo = world.repo({"app/cart.py": CART, "app/tax.py": "", "CLAUDE.md": table} | more)
    repo.commit({"app/cart.py": None, "app/cart/lines.py": "A = 1\n"})

    assert [(signal.level, signal.replacement) for signal in alarms(repo.root, db)] == [
        ("stale", "app/cart/")
    ]


def test_a_line_that_was_reworded_with_or_after_the_deletion_is_still_stale(world, db):
    repo = world.repo({"src/cart.py": CART, "src/tax.py": "", "CLAUDE.md": "Totals: `src/cart.py`.\n"})
    commit = repo.commit({"src/cart.py": None, "CLAUDE.md": "All totals: `src/cart.py`.\n"})
    assert [(signal.level, signal.broke_in) for signal in alarms(repo.root, db)] == [("stale", commit)]

    repo.commit({"CLAUDE.md": "Sums: `src/cart.py`.\n"})
    assert [(signal.level, signal.broke_in) for signal in alarms(repo.root, db)] == [("stale", commit)]

    repo.commit({"CLAUDE.md": "Sums were in `src/cart.py`.\n"})
    assert verdicts(repo.root, db) == []


def test_a_tools_own_data_may_come_and_go(world, db):
    files = {".tracker/state.json": "{}", ".github/workflows/ci.yml": "on: push"}
    repo = world.repo(files | {"CLAUDE.md": note(*(f"See `{path}`." for path in files))})
    repo.commit(dict.fromkeys(files))

    assert verdicts(repo.root, db) == [("path-deleted", "stale", ".github/workflows/ci.yml")]


def test_an_old_name_that_was_written_after_the_rename_is_stale(world, db):
    repo = world.repo({"src/cart.py": CART})
    repo.rename("src/cart.py", "src/basket.py")
    repo.commit({"CLAUDE.md": note("Totals are in `src/cart.py`.")})

    assert verdicts(repo.root, db) == [("path-renamed", "stale", "src/cart.py")]


@pytest.mark.parametrize(
    ("gone", "said", "levels"),
    [
        ("docs/a.md", "Swagger is at `/docs`.", []),
        ("PROMPT.md", "If there is a `PROMPT.md` file, follow it.", []),
        (".tool/sessions/a.md", "Look in `.tool/sessions/`.", ["suspect"]),
        ("config/tools.yaml", "Register it in `config/tools.yaml`.", ["suspect"]),
        ("config/jobs.yaml", "Register it in `config/jobs.yaml`.", ["stale"]),
    ],
)
def test_a_deleted_path_may_not_be_what_the_words_mean(world, db, gone, said, levels):
    repo = world.repo({gone: "1", "agent/config/tools.yaml": "2", "CLAUDE.md": note(said)})
    repo.git("rm", gone)
    repo.commit({})

    assert [signal.level for signal in alarms(repo.root, db)] == levels


def test_a_file_is_no_instance_of_its_folders_wildcard(world, db):
    repo = world.repo(
        {"src/cart.py": CART, "src/a.py": "", "CLAUDE.md": note("`src/cart.py` loads `src/*`.")}
    )
    repo.commit({"src/cart.py": None})

    assert verdicts(repo.root, db) == [("path-deleted", "stale", "src/cart.py")]


def test_a_packages_note_may_tell_where_its_code_came_from(world, db):
    said = note("It is a port of `cart.py` and its `cart_total`.")
    repo = world.repo({"old/cart.py": "def cart_total(): ...\n", "new/a.py": "", "new/CLAUDE.md": said})
    repo.commit({"old/cart.py": None})

    assert [signal.level for signal in alarms(repo.root, db)] == ["suspect", "suspect"]


@pytest.mark.parametrize(
    ("left", "ignored", "is_stale"),
    [("__pycache__/cart.pyc", "__pycache__/", True), ("cart.py", "shop/*.py", False), ("new.py", "x", False)],
)
def test_a_deleted_package_is_gone_though_its_byte_code_stays(world, db, left, ignored, is_stale):
    repo = world.repo({"shop/cart.py": "A = 1\n", "a.py": "", "CLAUDE.md": note("The code is in `shop/`.")})
    repo.commit({"shop/cart.py": None, ".gitignore": f"{ignored}\n"})
    (repo.root / "shop" / left).parent.mkdir(parents=True, exist_ok=True)
    (repo.root / "shop" / left).write_text("A = 1\n")

    assert verdicts(repo.root, db) == [("path-deleted", "stale", "shop/")] * is_stale


@pytest.mark.parametrize(("command", "level"), [("plan --input", "suspect"), ("cat", "stale")])
def test_the_value_of_an_option_may_stand_for_the_readers_own_file(world, db, command, level):
    repo = world.repo(
        {"specs/a.md": "A\n", "specs/b.md": "B\n", "CLAUDE.md": f"```sh\n{command} specs/a.md\n```\n"}
    )
    repo.commit({"specs/a.md": None})

    assert verdicts(repo.root, db) == [("path-deleted", level, "specs/a.md")]


def test_when_a_whole_folder_moves_only_the_heading_that_names_it_is_wrong(world, db):
    text = "## Site (`apps/web/`)\n\n" + note(
        "Routes: `src/routes.ts`", "Pages: `src/pages.ts`", "`src/old.ts`"
    )
    files = {f"apps/web/src/{name}.ts": f"const {name} = 1\n" for name in ("routes", "pages", "old")}
    repo = world.repo(files | {"CLAUDE.md": text})
    repo.git("mv", "apps/web", "apps/site")
    repo.commit({"apps/site/src/old.ts": None})

    assert verdicts(repo.root, db) == [
        ("path-renamed", "stale", "apps/web/"),
        ("path-deleted", "stale", "src/old.ts"),
    ]


def test_a_moved_folder_that_the_note_only_denies_hides_no_path_in_it(world, db):
    text = "```sh\ncd billing\npython ./invoice.py\n```\n\nNever use `billing/` for tests.\n"
    repo = world.repo({"CLAUDE.md": text, "billing/invoice.py": "x = 1\n"})
    repo.rename("billing", "payments")
    assert verdicts(repo.root, db) == [("path-renamed", "stale", "./invoice.py")]


def test_a_path_below_the_repository_s_own_app_folder_is_no_system_path(world, db):
    files = {"app/login/page.tsx": "1", "app/page.ts": "2", "CLAUDE.md": note("See `/app/login/page.tsx`.")}
    repo = world.repo(files)
    repo.commit({"app/login/page.tsx": None})
    assert verdicts(repo.root, db) == [("path-deleted", "stale", "/app/login/page.tsx")]
