"""Where `addi` starts. Agents run this file by its path, from any folder."""

import sys
from pathlib import Path


def main() -> int:
    from addi_desktop import quick_token

    if quick_token.answer(sys.argv[1:]):
        return 0
    from addi_desktop import cli

    return cli.main()


if __name__ == "__main__":
    if not __package__:
        sys.path.insert(0, str(Path(__file__).parent.parent))
    sys.exit(main())
