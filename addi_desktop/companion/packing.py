"""Makes the VSIX file. It names this installation's command and state folder, and holds no secret."""

import hashlib
import io
import json
import os
import zipfile

from addi_desktop import ASSETS, __version__
from addi_desktop.system.autostart import own_command
from addi_desktop.system.files import read_file
from addi_desktop.system.paths import Paths

SOURCE = ASSETS / "resources" / "companion"
_TYPES = """<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".js" ContentType="application/javascript"/>
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"""
_MANIFEST = """<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="{name}" Version="{version}" Publisher="{publisher}"/>
    <DisplayName>{displayName}</DisplayName>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Dependencies/>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/></Assets>
</PackageManifest>
"""


class Extension:
    """Its version ends in digests of the home and of the content, so an editor's list shows whose it is."""

    def __init__(self, paths: Paths) -> None:
        found = sorted([*SOURCE.rglob("*.js"), *SOURCE.rglob("*.json")])
        self._files = {path.relative_to(SOURCE).as_posix(): read_file(path) for path in found}
        self._files["installation.json"] = json.dumps({"state": str(paths.state), "command": own_command()}).encode()
        self._home = f"-h{_digest(os.fsencode(paths.state))}"
        self.version = f"{__version__}{self._home}.c{_digest(b''.join(self._files.values()))}"
        self._manifest = json.loads(self._files["package.json"]) | {"version": self.version}
        self.id = "{publisher}.{name}".format_map(self._manifest)

    def is_listed_in(self, listing: str) -> bool:
        """In any version, but not another home's. An editor lists `id@version`."""
        return any(word.startswith(f"{self.id}@") and self._home in word for word in listing.split())

    def packed(self) -> bytes:
        files = self._files | {"package.json": json.dumps(self._manifest, indent=2).encode()}
        with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("[Content_Types].xml", _TYPES)
            archive.writestr("extension.vsixmanifest", _MANIFEST.format_map(self._manifest))
            for name, content in files.items():
                archive.writestr(f"extension/{name}", content)
        return data.getvalue()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]
