#!/usr/bin/env bash
# install.sh DIR: puts Windows Python 3.12, Node.js, PowerShell 7, Git, Addi's dependencies and a Wine prefix in DIR.
# Needs micromamba and Debian 12, as root unless the packages below are there already.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
checkout=$(realpath "$here/../..")
mkdir -p "$1" && cd "$1"
stamp=installed-$(cat "$here"/{install,git}.sh "$checkout"/{pyproject.toml,constraints.txt} | sha256sum | cut -c1-16)
[ -e "$stamp" ] && exit 0
command -v micromamba >/dev/null || { echo "Install micromamba first: it fetches Windows Python." >&2; exit 2; }
echo "Setting up Wine in $PWD" >&2

packages=(wine wine64 xvfb xauth locales fonts-dejavu-core fonts-wqy-microhei)
packages+=(binutils-mingw-w64-x86-64 gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev make xz-utils)
if ! dpkg -s "${packages[@]}" &>/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y -o DPkg::Lock::Timeout=300 --no-install-recommends \
    "${packages[@]}" >/dev/null
fi

[ -e python/python.exe ] ||
  micromamba create -q -y -p "$PWD/python" -c conda-forge --platform win-64 python=3.12 icu=78 >/dev/null
[ -e node/node.exe ] || micromamba create -q -y -p "$PWD/node" -c conda-forge --platform win-64 nodejs=22 >/dev/null
[ -e pwsh/powershell/pwsh.exe ] ||
  micromamba create -q -y -p "$PWD/pwsh" -c conda-forge --platform win-64 powershell=7 >/dev/null
[ -e git/bin/git.exe ] || bash "$here/git.sh" "$PWD/git"
# From Linux, pip lands in lib/, which Wine could take for Lib/.
if [ -d python/lib ]; then cp -r python/lib/python*/site-packages python/Lib && rm -r python/lib; fi
rm -f python/DLLs/_wmi.pyd # It crashes Wine 8, and `platform` does without it.
# uv evaluates environment markers for the target; pip would evaluate them for this Linux.
[ -x uv/bin/uv ] || python3 -m pip install -qq --target uv uv
uv/bin/uv pip install -q --python python3 --python-platform windows --python-version 3.12 --only-binary :all: \
  --target python/Lib/site-packages -r "$checkout/pyproject.toml" --extra dev -c "$checkout/constraints.txt"
[ -e ready ] && touch "$stamp" && exit 0

# Wine takes its language and code page from the Linux locale.
mkdir -p locales
for name in en_US zh_CN; do localedef -i $name -f UTF-8 "$PWD/locales/$name.UTF-8"; done

export WINEPREFIX=$PWD/prefix WINEDEBUG=-all
WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' \
  xvfb-run -a sh -c 'wine wineboot --init && wine winecfg -v win10 && wineserver -w' 2>/dev/null

# Wine 8 lacks two DLLs of Windows 10. Each stand-in only forwards the NAME=DLL.FUNCTION lines that it is given.
system=prefix/drive_c/windows/system32
forward() {
  { echo EXPORTS; cat; } >"$1.def"
  x86_64-w64-mingw32-ld --shared -e 0 -o "$system/$1.dll" "$1.def"
}
echo 'ProcessPrng=advapi32.SystemFunction036' | forward bcryptprimitives # For wheels written in Rust.
cp python/Library/bin/icu{uc,dt}78.dll "$system" # For Qt, which wants ICU's names without the version.
x86_64-w64-mingw32-objdump -p python/Lib/site-packages/PySide6/Qt6Core.dll |
  awk 'tolower($3) ~ /^ucnv_/ { print $3 "=icuuc78." $3 "_78" }' | forward icuuc
rm -f python/Library/bin/icuuc.dll
# With a colour profile, Qt calls a function that Wine 8 lacks, and then has no screen.
rm -f "$system"/spool/drivers/color/*.icm

bash "$here/python.sh" "$PWD" -c '
import addi_desktop.cli, keyring, PySide6.QtWidgets as qt
assert keyring.get_keyring().priority and qt.QApplication().primaryScreen()'
touch ready "$stamp"
