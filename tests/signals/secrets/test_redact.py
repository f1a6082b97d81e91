import random
import string

import pytest

from signals.secrets import MARK, find_secrets, redact, restore
from tests.support.secrets import POSITIONS, leaks


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length - 1)) + "7"


SECRETS = [
    ("{}", "sk-ant-" + "api03-" + noise(60)),
    ("key {} here", "sk-" + "proj-" + noise(40)),
    ("({})", "gh" + "p_" + noise(36)),
    ('"line\\n{}"', "github" + "_pat_" + noise(50)),
    ("id={}", "AK" + "IA" + noise(16, string.ascii_uppercase)),
    ("{}", "xo" + "xb-" + "123456789-" + noise(24)),
    ("{}", "sk_" + "live_" + noise(24)),
    ("{}", "AI" + "za" + noise(35)),
    ("{}", ".".join(["ey" + "J" + noise(20), noise(30), noise(25)])),
    ("aws_secret_access_key = {}", noise(20) + "/" + noise(19)),
    ("export STRIPE_API_KEY='{}'", noise(24)),
    ('{{"client_secret": "{}"}}', noise(18)),
    ("DB_PASSWORD={}", "swordfish"),
    ('password: "{}"', "correct horse battery"),
    ("the password is {}, keep it safe", "hunter" + "22!"),
    ("postgres://admin:{}@db.internal/shop", "p@ss" + noise(8)),
    ("curl -H 'Authorization: Bearer {}'", noise(30)),
    ("Authorization: Basic {}", noise(22) + "=="),
    ("curl -s -u bob:{} https://example.invalid", noise(9)),
    ("mysql -u root -p{} shop", noise(9)),
    ("deploy --token {}", noise(32)),
    ("https://example.invalid/?access_token={}&page=2", noise(32)),
    ("git clone https://{}@example.invalid/a", noise(40, "0123456789abcdef")),
    ("https://example.invalid/a?sv=1&sig={}", noise(44)),
    ("docker login -u bob -p {}", noise(16)),
    ("use the token {} for it", noise(32)),
    ("with password `{}`", "Tr0ub4dor" + "X3"),
    ("Server=db;Pwd={};Encrypt=true", "a;Went=b&c"),
    ("db:\n  password: {}\n  port: 1", "correct horse battery"),
    ("密码：{}，每月更换", "Summer2024!"),
    ("| DB_PASSWORD | {} | yes |", "Summer2024!"),
    ("  12→| DB_PASSWORD | {} |", "Summer2024!"),
    ("Uid=sa;Pwd={};", ">/a(W6Y?oG"),
    ("Password: {}", "'ja+0U';[j&Di%2"),
    ('[{{"password":"{}"}},{{"a":1}}]', "Summer2024!"),
    ("{}", "AK" + "IA" + "ROBENATULIMEDOSA"),
    ("Пароль: {}", "lehezesaswan7HanaauLarhet"),
    ("machine example.invalid login bob password {}", "hunter22"),
    ("| DB_PASSWORD | {} |", "n%K4*R#31DpwD"),
    ("SECRET_KEY='{}'", "[redacted:secret]&9#tail"),
    ("SECRET_KEY = '{}'", "g+gh0kQA0l}&@~xl:]';`"),
    ("API_KEY={}", "$" + noise(9000)),
    ("{}", "dckr" + "_pat_" + noise(27)),
]


@pytest.mark.parametrize(("frame", "secret"), SECRETS)
def test_a_secret_is_replaced_and_its_surroundings_stay(frame, secret):
    before, _, after = frame.format("\0").partition("\0")
    redacted = redact(frame.format(secret))
    assert redacted == f"{before}{MARK}{find_secrets(frame.format(secret))[0].kind}]{after}"
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "token = get_token(request)",
        "password: str",
        "function open(secret: Uint8Array): Promise<void>",
        "(password: Base64String, token: Uint8Array|undefined)",
        "The password is required.",
        "API_KEY=your-key-here",
        "api_key = os.environ['API_KEY']",
        "Set `GITHUB_TOKEN=$GITHUB_TOKEN` first.",
        "postgres://user:password@localhost/db and https://host:8080/a@b",
        "max_tokens: 100000000",
        "The token is `refreshTokenHandler`, in src/auth/token.ts",
        "secret: config/secrets.yml",
        "task-force-on-the-long-winded-naming-of-things",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "Hash the password PBKDF2-HMAC-SHA256 style, and call the token getUserByIdAndName.",
        "ssh://continuous-integration@example.invalid",
        "API key: https://shop.invalid/docs/api/overview",
        "PWD=/home/dev/shop2",
        "--- PASS: TestLogin2 (0.01s)",
        "docker run --name mysql -p 3306:3306 mysql && mkdir -p out2",
        "mysql -u root -p shop",
        "http://localhost:5173/@vite/client",
        'ask("Password: ") or ask("Again: ")',
        "token: ${{ secrets.DEPLOY_TOKEN }}",
        "密码：请联系管理员",
        "| `DB_PASSWORD` | Yes | The password of the database |",
        "| Token | Use |\n|---|---|\n| `gray-900` | Borders |",
        "cache_key = user.profile.identifier",
    ],
)
def test_code_placeholders_and_prose_are_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n"])
@pytest.mark.parametrize("closed", [True, False])
def test_a_private_key_goes_and_no_line_moves(line_end, closed):
    body = [noise(64), noise(63) + "+", noise(22) + "=="]
    marker = "-----{} RSA PRIVATE" + " KEY-----"
    text = line_end.join(
        [marker.format("BEGIN"), *body, marker.format("END") * closed, "Then deploy it now."]
    )
    redacted = redact(text)
    assert not any(line[:12] in redacted for line in body)
    assert redacted.count(line_end) == text.count(line_end)
    assert redacted.endswith("Then deploy it now.")


def test_restore_puts_secrets_back_only_where_it_is_sure():
    key = SECRETS[0][1]
    original = f"Put {key} in old.env"
    assert restore(redact(original).replace("old", "new"), original) == f"Put {key} in new.env"
    assert restore("Put the key in new.env", original) == "Put the key in new.env"
    assert restore(redact(original) * 2, original) is None
    assert restore(redact(original), f"{original} and {SECRETS[1][1]}") is None


def test_any_mixture_of_secrets_and_text_loses_every_secret():
    rng = random.Random(1)
    in_any_line = [(frame, secret) for frame, secret in SECRETS if "|" not in frame]
    for _ in range(200):
        chosen = rng.sample(in_any_line, 4)
        text = "".join(frame.format(secret) + rng.choice([" İ\n", "\r\n", " → "]) for frame, secret in chosen)
        assert not any(secret in redact(text) for _, secret in chosen), text
        assert restore(redact(text), text) == text


@pytest.mark.parametrize("position", POSITIONS)
def test_no_part_of_a_random_secret_is_left(position):
    assert list(leaks(redact, position, 120, seed=0)) == []


def test_the_count_of_leaks_sees_a_tail():
    assert len(list(leaks(lambda text: text[-6:], "DB_PASSWORD=BARE", 12, seed=0))) == 12
