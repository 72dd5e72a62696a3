"""Which client a live run uses. It follows the harness's variables, so that all engines reach one place."""

import importlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

import anthropic

from dayflow.errors import UsageError
from dayflow.run.endpoint import CLOUD_SWITCHES, CREDENTIALS, RETRIES, in_force, require_key


@dataclass(frozen=True)
class Provider:
    client: str  # a class in `anthropic`. Each reads its own keys, region and address from the environment
    needs: str = ""  # the module that signs its requests
    extra: str = ""  # and the extra that installs it


ANTHROPIC = Provider("AsyncAnthropic")
CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": Provider("AsyncAnthropicBedrock", "botocore", "bedrock"),
    "CLAUDE_CODE_USE_VERTEX": Provider("AsyncAnthropicVertex", "google.auth", "vertex"),
    "CLAUDE_CODE_USE_FOUNDRY": Provider("AsyncAnthropicFoundry"),
}


def provider_in(environ: Mapping[str, str]) -> Provider:
    """A cloud's switch beats a key."""
    return next((CLOUDS[switch] for switch in in_force(CLOUD_SWITCHES, environ)), ANTHROPIC)


def live_client() -> anthropic.AsyncAnthropic:
    require_key(*CREDENTIALS)
    provider = provider_in(os.environ)
    try:
        importlib.import_module(provider.needs or "anthropic")
        # The clouds' clients are not subclasses, but they have the same `messages`.
        return cast(anthropic.AsyncAnthropic, getattr(anthropic, provider.client)(max_retries=RETRIES))
    except ImportError as error:
        raise UsageError(
            f'This cloud needs more packages: pip install "anthropic[{provider.extra}]"'
        ) from error
    except (anthropic.AnthropicError, ValueError) as error:
        raise UsageError(f"Cannot set up the API client: {error}") from error


def failed_to_sign_in(error: Exception) -> bool:
    """A profile or a cloud's library looks for its credentials only when the first request is made."""
    theirs = type(error).__module__.startswith(("botocore", "google.auth"))
    unresolved = isinstance(error, RuntimeError) and "could not resolve" in str(error).lower()
    return theirs or unresolved or isinstance(error, anthropic.CredentialsError)
