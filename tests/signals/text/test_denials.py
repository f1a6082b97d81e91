import random

import pytest

from signals.text.denials import denials


@pytest.mark.parametrize(
    ("said", "denial"),
    [
        ("Uses Keycloak for auth", "Does not use Keycloak for auth."),
        ("uses redis", "doesn't use redis"),
        ("The API has a rate limit.", "The API does not have a rate limit."),
        ("**Always** run `make fmt` before a commit.", "Never run `make fmt` before a commit."),
        ("The worker retries failed jobs.", "The worker no longer retries failed jobs."),
        ("Uses SQLite for storage", "Doesn't use SQLite, uses DuckDB"),
        ("Prefers Rust for new tools", "Prefers Go not Rust for new tools"),
        ("Use npm.", "Use pnpm, never npm."),
        ("The bot notes each change.", "The bot does not note each change."),
        ("Use npm for installs.", "Use pnpm for installs, not npm."),
    ],
)
def test_a_plain_denial_is_found(said, denial):
    assert set(denials([said, "The cart is small.", denial])) == {(0, 2)}


def test_opposite_choices_deny_each_other():
    assert set(denials(["Use npm, never pnpm.", "Use pnpm, never npm."])) == {(0, 1), (1, 0)}


@pytest.mark.parametrize(
    "texts",
    [
        ("Uses Redis", "Does not use Redis for sessions"),
        ("Uses Redis for caching", "Does not use Redis for sessions"),
        ("Use pnpm, never npm.", "Do not use npm."),
        ("Use pnpm, never npm.", "Use pnpm."),
        ("Use npm for publishing.", "Use pnpm for installs, not npm."),
        ("Write release notes.", "Write releases."),
        ("Use mocks.", "In end-to-end tests, do not use mocks."),
        ("Push after the tests pass.", "Do not push."),
        ("The cache is enabled.", "The cache was not enabled."),
        ("Is the cache enabled?", "The cache is not enabled."),
        ("Run `git push`.", "Never run `git push --force`."),
        ("Services import models.", "Models never import services."),
    ],
)
def test_statements_that_can_both_hold_are_left_alone(texts):
    assert list(denials(texts)) == []


def test_any_words_give_only_pairs_of_different_texts():
    chance = random.Random(23)
    words = ["use", "not", "never", ",", ";", "for", "npm", "`x y`", "don't", "the", "é", "`"]
    texts = [" ".join(chance.choices(words, k=chance.randrange(7))) for _ in range(2_000)]
    pairs = list(denials(texts))
    assert pairs
    assert all(said != denial for said, denial in pairs)
