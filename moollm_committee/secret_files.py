"""Recognises, by their names, the files that exist to hold secrets."""

import fnmatch
import os
import re
from pathlib import Path

_ANYWHERE = {".aws", ".azure", ".gnupg", ".kube", ".password-store", ".secrets", ".ssh"}
_IN_THE_PROJECT = {"secrets"}
_DATA = ("csv", "ini", "json", "toml", "txt", "xml", "yaml", "yml")
_STEMS = (
    *("*credentials", "*secrets", "secret", "password", "passwords", "token", "*[-_]token"),
    *("*apikey", "*apikeys", "*api[-_]key", "*api[-_]keys", "*secret[-_]key"),
    *(f"{provider}[-_]key" for provider in ("anthropic", "claude", "gemini", "openai")),
)
_NAMES = (
    *(".env*", "*.env", ".dev.vars", "*.tfstate", "*.tfstate.backup", "*.tfvars", "*.tfvars.json"),
    *("id_dsa", "id_ecdsa", "id_ed25519", "id_rsa", "*.key", "*.pem", "*.ppk"),
    *("*.jks", "*.kdbx", "*.keystore", "*.p12", "*.pfx"),
    *(".git-credentials", ".htpasswd", ".netrc", "_netrc", ".npmrc", ".pgpass", ".pypirc"),
    *(".boto", ".dockercfg", ".my.cnf", ".s3cfg", ".terraformrc", "credentials.tfrc.json"),
    *(".vault-token", ".vault[-_]pass*", ".*_history", "kubeconfig", "rclone.conf"),
    *(".mcp.json", "mcp.json", "mcp_config.json", "claude_desktop_config.json", ".claude.json"),
    *("auth.json", "client_secret*.json", "service[-_]account*.json"),
    *("credentials", ".credentials", "api[-_]key", "apikey"),
    *(f"{stem}.{kind}" for stem in _STEMS for kind in _DATA),
)
_PATHS = (".docker/config.json", ".git/config", "gh/hosts.yml", ".codex/config.toml")
_NAME = re.compile("|".join(map(fnmatch.translate, _NAMES)))

PATTERNS = (*sorted(_ANYWHERE | _IN_THE_PROJECT), *_NAMES, *_PATHS)
"""Globs for such a file or folder at any depth, to give to a program that reads for itself."""


def is_secret(path: Path, project: Path) -> bool:
    """Whether its name, or that of the file that it links to, marks it as a secret."""
    real = Path(os.path.realpath(path))  # Path.resolve raises on a loop of links.
    return any(_is_secret(it, project) for it in (path, real))


def _is_secret(path: Path, project: Path) -> bool:
    parts = [part.lower() for part in path.parts]
    # A project may itself lie in a folder called secrets.
    own = parts[len(project.parts) :] if path.is_relative_to(project) else parts
    return bool(
        _ANYWHERE.intersection(parts)
        or _IN_THE_PROJECT.intersection(own)
        or "/".join(parts[-2:]) in _PATHS
        or (_NAME.match(parts[-1]) and not path.is_dir())
    )
