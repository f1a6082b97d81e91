"""The few of an agent's own settings that its login needs. A call runs without all the others."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from signals import homes
from signals.text.files import decode, read_bytes
from store.errors import UserError

MAX_SETTINGS = 2 * 1024 * 1024

_CLAUDE_KEYS = (
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"),
    *("forceLoginMethod", "forceLoginOrgUUID", "modelOverrides"),
)
# Who is calling, which provider is called, and the way there.
_CLAUDE_VARIABLES = re.compile(
    r"ANTHROPIC_(\w*(API_KEY|AUTH_TOKEN|BASE_URL|PROJECT_ID|WORKSPACE_ID|RESOURCE)|CUSTOM_HEADERS|PROFILE)"
    r"|ANTHROPIC_DEFAULT_\w+_MODEL"
    r"|CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE)|SKIP_\w+_AUTH|OAUTH_\w+|CLIENT_\w+|CERT_STORE)"
    r"|CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS|(AWS|AZURE|GOOGLE|GCLOUD|CLOUD_ML|VERTEX_REGION)_\w+"
    r"|(?i:(https?|all|no)_proxy)|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)"
)
_CODEX_KEYS = (
    "cli_auth_credentials_store",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
    "chatgpt_base_url",
)


def of_claude() -> tuple[dict[str, Any], dict[str, str]]:
    """Settings, and variables."""
    settings = _read(homes.claude_home() / "settings.json", json.loads)
    env = settings.get("env")
    variables = env.items() if isinstance(env, dict) else ()
    return (
        {key: settings[key] for key in _CLAUDE_KEYS if key in settings},
        {name: str(value) for name, value in variables if _CLAUDE_VARIABLES.fullmatch(name)},
    )


def of_codex() -> list[str]:
    """Values for its `-c` option."""
    settings = _read(homes.codex_home() / "config.toml", tomllib.loads)
    return [f"{key}={json.dumps(settings[key], default=str)}" for key in _CODEX_KEYS if key in settings]


def _read(path: Path, parse: Callable[[str], object]) -> dict[str, Any]:
    """A file that cannot be read is an error: it may name the only provider that the user wants called."""
    try:
        text = decode(read_bytes(path, MAX_SETTINGS)).text
        settings = parse(text) if text.strip() else {}
        if not isinstance(settings, dict):
            raise ValueError("it holds no settings")
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        message = f"{path} is not valid ({error}), so the agent's login cannot be read."
        raise UserError(message, hint="Correct that file.") from error
    return settings
