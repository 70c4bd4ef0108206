"""Where the built program starts."""

import os
import sys

from addi_desktop import quick_token

if quick_token.answer(sys.argv[1:]):
    sys.exit()

from addi_desktop.cli import main
from addi_desktop.tools.environment import unfrozen

if sys.platform == "linux":
    # The loader has read its variables by now. Qt starts the browser and the file manager with this environment,
    # and they must not load the bundle's Qt.
    original = unfrozen(os.environ, vars(sys)["_MEIPASS"])
    os.environ.clear()
    os.environ.update(original)

sys.exit(main())
