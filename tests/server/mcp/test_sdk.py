import subprocess
import sys

from tests.support.client import ROOT

SCRIPT = """
import sys
import pydantic
import addi_desktop.server.mcp.transports
import mcp_types

assert not {"mcp.client", "mcp.server.mcpserver"} & sys.modules.keys()
assert mcp_types.Tool.model_config["defer_build"] and not pydantic.BaseModel.model_config

import mcp
from mcp.server import MCPServer

assert mcp.Client.__name__ == "Client" and mcp.server.MCPServer is MCPServer and not hasattr(mcp, "nothing")
"""


def test_only_the_servers_part_is_loaded_and_the_rest_still_can_be():
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=ROOT, check=True)
