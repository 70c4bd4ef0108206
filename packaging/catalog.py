"""Makes the catalogue that ships with Addi from a copy of https://models.dev/api.json.

python packaging/catalog.py api.json
"""

import sys
from pathlib import Path

from addi_desktop.catalog.condense import condense
from addi_desktop.catalog.lookup import Catalog
from addi_desktop.catalog.store import SHIPPED

source = Path(sys.argv[1]).read_bytes()
date = Catalog(condense(source, "")).date
SHIPPED.write_bytes(condense(source, saved=date))
print(f"{SHIPPED}: as of {date}")
