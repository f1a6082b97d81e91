"""What a service manager must offer, and what the service needs from this shell."""

import os
import shutil
from pathlib import Path
from typing import Protocol

from store.errors import UserError

MARK = "Written by `observerd service install`"
# No key is among them: the service reads its key from the file that `model.key_file` names.
_PATH_VARIABLES = """
    OBSERVERD_HOME CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME XDG_CONFIG_HOME XDG_DATA_HOME
    SSL_CERT_FILE NODE_EXTRA_CA_CERTS CODEX_CA_CERTIFICATE AWS_CA_BUNDLE
    AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS"""
# Without these, the service would send notes to another provider or account than this shell does.
_ADDRESS_VARIABLES = """
    ANTHROPIC_BASE_URL ANTHROPIC_WORKSPACE_ID OPENAI_BASE_URL SSL_CERT_DIR
    HTTPS_PROXY HTTP_PROXY ALL_PROXY NO_PROXY https_proxy http_proxy all_proxy no_proxy
    CLAUDE_CODE_USE_BEDROCK ANTHROPIC_BEDROCK_BASE_URL AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION
    CLAUDE_CODE_USE_VERTEX ANTHROPIC_VERTEX_BASE_URL ANTHROPIC_VERTEX_PROJECT_ID CLOUD_ML_REGION
    CLAUDE_CODE_USE_FOUNDRY ANTHROPIC_FOUNDRY_BASE_URL ANTHROPIC_FOUNDRY_RESOURCE"""
_PROGRAMS = ("git", "claude", "codex", "node", "notify-send")


class Manager(Protocol):
    def file(self) -> Path: ...

    def render(self, command: list[str], environment: dict[str, str]) -> str: ...

    def start_commands(self) -> list[list[str]]:
        """They start the service now, and at each login."""

    def stop_commands(self) -> list[list[str]]: ...


def environment() -> dict[str, str]:
    """A service inherits none of the shell's variables, so these are written down."""
    found = (shutil.which(program) for program in _PROGRAMS)
    folders = [os.path.dirname(path) for path in found if path and os.path.isabs(path)]
    variables = {"PATH": os.pathsep.join(dict.fromkeys([*folders, "/usr/local/bin", "/usr/bin", "/bin"]))}
    for name in _PATH_VARIABLES.split():
        if value := os.environ.get(name):
            variables[name] = os.path.abspath(os.path.expanduser(value))
    for name in _ADDRESS_VARIABLES.split():
        if value := os.environ.get(name):
            variables[name] = value
        is_address = name.upper().endswith(("_URL", "_PROXY"))
        if is_address and value and ("@" in value or "?" in value):
            raise UserError(
                f"{name} may hold a password, which does not belong in a service's file.",
                hint=f"Run this again without {name}. For a model's address, set model.base_url instead.",
            )
    for name, value in variables.items():
        if not value.isprintable():
            raise UserError(f"{name} holds a control character.", hint="Set it to a plain path.")
    return variables
