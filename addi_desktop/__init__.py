"""Addi Desktop: any model from any provider in VS Code's Copilot Chat."""

from pathlib import Path

__version__ = "0.1.0"

_package = Path(__file__).parent
#: The folder that holds `resources/` and `translations/`: inside an installed package, beside it in a checkout.
ASSETS = _package / "assets" if (_package / "assets").is_dir() else _package.parent
