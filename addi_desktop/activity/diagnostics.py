"""What to paste into a bug report. It is in English, masked, and has no header or body values or providers' words."""

import logging
import platform
import re
from pathlib import Path

from addi_desktop import __version__, i18n
from addi_desktop.config.endpoints import origin
from addi_desktop.config.home import Home
from addi_desktop.config.presets import wire_of
from addi_desktop.masking import scrub
from addi_desktop.system import logs

LOG_ENTRIES = 100
#: The log has what a provider said in these marks, after any status. It can quote the prompt.
_QUOTED = re.compile(r"“(HTTP \d+ )?.*”", re.DOTALL)


def diagnostics(home: Home) -> str:
    state, vault = home.state.value, home.vault
    lines = [
        f"Addi Desktop {__version__}, Python {platform.python_version()}, {platform.platform()}, {i18n.language()}",
        f"port {state.port}, editors {len(state.editors)}, keyring {vault.keyring.exists()}, "
        f"key file {vault.key_file.path.exists()}, synced {home.config.is_synced}",
    ]
    for provider in home.config.value.providers:
        lines.append(
            f"{provider.provider_type}/{wire_of(provider)} {origin(provider.api_endpoint)}: {len(provider.models)} "
            f"models, lacks key {vault.lacks_key(provider)}, own proxy {bool(vault.grant(provider).proxy)}"
        )
        for model in provider.models:
            if lessons := [lesson.quirk for lesson in state.learned(provider, model)]:
                lines.append(f"  {model.id} learned {', '.join(lessons)}")
    log = [_QUOTED.sub(r"“\1…”", entry) for entry in logs.read(home.paths.log_file, logging.DEBUG)[-LOG_ENTRIES:]]
    return scrub("\n".join([*lines, "", "".join(log)])).replace(str(Path.home()), "~")
