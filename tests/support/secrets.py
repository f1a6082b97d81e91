"""Seeded random secrets, and the positions in which people write them."""

import base64
import json
import random
import shlex
import string

ALPHANUMERIC = string.ascii_letters + string.digits


def _drawn(alphabet, shortest, longest):
    return lambda rng: "".join(rng.choices(alphabet, k=rng.randint(shortest, longest)))


GENERATORS = {
    "base64": lambda rng: base64.b64encode(rng.randbytes(rng.randint(12, 48))).decode(),
    "hex": lambda rng: rng.randbytes(rng.randint(12, 32)).hex(),
    "alphanumeric": _drawn(ALPHANUMERIC, 12, 40),
    "django": _drawn(string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)", 50, 50),
    "manager": _drawn(ALPHANUMERIC + "!@#$%^&*", 12, 32),
    "printable": _drawn(ALPHANUMERIC + string.punctuation, 16, 32),
}

# BARE is the secret as it is, JSON a JSON string, SHELL a shell word, and QUOTED in single quotes, unescaped.
POSITIONS = [
    "DB_PASSWORD=BARE",
    "export STRIPE_API_KEY=SHELL",
    "ADMIN_PASSWORD=JSON",
    "SECRET_KEY = QUOTED",
    "SECRET_KEY_BASE=BARE",
    "PGPASSWORD=SHELL psql -h db shop",
    "Start it with `JWT_SECRET=BARE`.",
    '{"user":"app","client_secret":JSON,"port":5432}',
    "db:\n  password: BARE\n  port: 5432",
    "db:\n  password: |\n    BARE\n  port: 5432",
    "- name: DB_PASSWORD\n  value: JSON",
    "spring.datasource.password = BARE",
    'os.environ["API_TOKEN"] = JSON',
    "password: str = JSON",
    'os.getenv("DB_PASSWORD", JSON)',
    "connect(user='app', password=JSON)",
    "<password>BARE</password>",
    "DATABASE_URL=postgres://app:BARE@db/shop",
    "The cache is redis://:BARE@cache:6379/0 now.",
    "app:BARE@tcp(db:3306)/shop",
    "https://example.invalid/a?access_token=BARE&page=2",
    "CONN=Server=db;Uid=sa;Pwd=BARE;",
    "Server=db;Password=BARE;Encrypt=true",
    "| DB_PASSWORD | BARE |",
    "| User | Password |\n|---|---|\n| admin | BARE |",
    "- **Password**: BARE",
    "The password is BARE and it changes monthly.",
    "Password for staging: BARE",
    "数据库密码：BARE",
    "パスワード: BARE",
    "비밀번호: BARE",
    "Пароль: BARE",
    "Mot de passe : BARE",
    "Contraseña: BARE",
    "mysql -u root -pSHELL shop",
    "mysql -u root -p SHELL shop",
    "mongosh -u app -p SHELL",
    "redis-cli -h cache -a SHELL ping",
    "sqlcmd -S db -U sa -P SHELL",
    "mysqldump -h db \\\n  -u root \\\n  -pSHELL \\\n  shop",
    "deploy --password SHELL --force",
    "deploy \\\n  --api-key \\\n  SHELL",
    "curl -u bob:BARE https://example.invalid",
    "Authorization: Bearer BARE",
    "X-Api-Key: BARE",
    "Cookie: session=BARE",
    "CREATE USER app IDENTIFIED BY QUOTED;",
]
SPELLINGS = {"BARE": str, "JSON": json.dumps, "SHELL": shlex.quote, "QUOTED": "'{}'".format}
MARKS = [
    f"{quote}[redacted:{kind}]{quote}" for kind in ("secret", "password", "token") for quote in ("", "'", '"')
]


def leaks(redact, position, count, seed):
    """The texts in which four characters in a row of a random secret outlive `redact`."""
    rng, generators = random.Random(f"{seed}:{position}"), list(GENERATORS.values())
    slot = next(name for name in SPELLINGS if name in position)
    around = "\n".join(position.replace(slot, mark) for mark in MARKS)  # a part may be there by chance
    for number in range(count):
        secret = generators[number % len(generators)](rng)
        text = position.replace(slot, SPELLINGS[slot](secret))
        left = redact(text)
        parts = (secret[start : start + 4] for start in range(len(secret) - 3))
        if any(part in left and part not in around for part in parts):
            yield text
