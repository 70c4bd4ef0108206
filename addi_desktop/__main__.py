import sys

from addi_desktop.cli import main

sys.exit(main())
