"""Builds this system's installer into dist/. It needs Python 3.11 or newer, and sets up the rest in build/."""

import os
import platform
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
BUNDLE, ICONS = BUILD / "bundle", BUILD / "work/addi/icons"
VERSION = runpy.run_path(str(ROOT / "addi_desktop/__init__.py"))["__version__"]


def call(*command: str | Path, cwd: Path = BUILD) -> None:
    """Not from the checkout's root, where Python would import the source in place of the installed package."""
    subprocess.run(command, cwd=cwd, check=True)


def read(*command: str | Path, cwd: Path = BUILD) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def freeze() -> None:
    """In a new environment each time, because whatever is installed there can end up in the bundle."""
    os.environ.pop("PYTHONPATH", None)  # If it named the checkout, the bundle would lack the installed data files.
    python = BUILD / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    call(sys.executable, "-m", "venv", "--clear", BUILD / "venv")
    call(python, "-m", "pip", "install", "-q", "-c", ROOT / "constraints.txt", "-r", HERE / "requirements.txt", ROOT)
    folders = ("--distpath", BUNDLE, "--workpath", BUILD / "work")
    call(python, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level", "WARN", *folders, HERE / "addi.spec")


def debian_package() -> Path:
    shutil.rmtree(BUILD / "debian", ignore_errors=True)
    root = BUILD / "debian/addi-desktop"
    program, icons = root / "usr/lib/addi-desktop", "usr/share/icons/hicolor"
    shutil.copytree(BUNDLE / "addi-desktop", program, symlinks=True)
    files = {
        "usr/share/applications/addi-desktop.desktop": HERE / "linux/addi-desktop.desktop",
        "usr/share/doc/addi-desktop/copyright": ROOT / "LICENSE",
        f"{icons}/scalable/apps/addi-desktop.svg": ROOT / "resources/icons/addi.svg",
        **{f"{icons}/{size}x{size}/apps/addi-desktop.png": ICONS / f"{size}.png" for size in (16, 32, 48, 256)},
    }
    for name, source in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, root / name)
    for name in ("usr/bin", "DEBIAN"):
        (root / name).mkdir()
    (root / "usr/bin/addi").symlink_to("../lib/addi-desktop/addi")
    (root / "usr/share/doc/addi-desktop/licenses").symlink_to("../../../lib/addi-desktop/_internal/licenses")
    architecture = read("dpkg", "--print-architecture")
    control = (HERE / "linux/control").read_text("utf-8")
    size = read("du", "-sk", root).split()[0]
    fields = {"version": VERSION, "architecture": architecture, "size": size, "depends": libraries_for(program)}
    (root / "DEBIAN/control").write_text(control.format_map(fields), "utf-8")
    call("chmod", "-R", "u+w,go=rX", root)
    package = DIST / f"addi-desktop_{VERSION}_{architecture}.deb"
    call("dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", root, package)
    return package


def libraries_for(program: Path) -> str:
    """The packages that the binaries link to. Qt does without its GTK theme where there is no GTK."""
    binaries = [path for path in program.rglob("*.so*") if not path.is_symlink() and path.name != "libqgtk3.so"]
    (BUILD / "debian/control").touch()  # dpkg-shlibdeps insists on one.
    own = (f"-l{folder}" for folder in sorted({path.parent for path in binaries}))
    return read("dpkg-shlibdeps", "-O", "--warnings=0", *own, program / "addi", *binaries).partition("=")[2]


def windows_installer() -> Path:
    """Not yet run."""
    compiler = shutil.which("iscc") or Path(os.environ["PROGRAMFILES(X86)"], "Inno Setup 6/ISCC.exe")
    name = f"addi-desktop-{VERSION}-setup"
    values = {"Version": VERSION, "Bundle": BUNDLE / "addi-desktop", "Icon": ICONS / "addi.ico"}
    defines = (f"/D{key}={value}" for key, value in values.items())
    call(compiler, *defines, f"/O{DIST}", f"/F{name}", HERE / "windows/addi.iss")
    return DIST / f"{name}.exe"


def macos_image() -> Path:
    """Not yet run."""
    folder, image = BUILD / "image", DIST / f"addi-desktop-{VERSION}-{platform.machine()}.dmg"
    shutil.rmtree(folder, ignore_errors=True)
    call("ditto", BUNDLE / "Addi.app", folder / "Addi.app")
    (folder / "Applications").symlink_to("/Applications")
    call("hdiutil", "create", "-volname", "Addi", "-srcfolder", folder, "-format", "UDZO", "-ov", image)
    return image


if __name__ == "__main__":
    for folder in (BUILD, DIST):
        folder.mkdir(exist_ok=True)
    try:
        freeze()
        print({"linux": debian_package, "win32": windows_installer, "darwin": macos_image}[sys.platform]())
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"The build failed: {error}\npackaging/README.md lists what it needs.")
