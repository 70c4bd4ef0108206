#!/usr/bin/env bash
# python.sh DIR ARGS...: runs DIR's Windows Python on this checkout, as in `python.sh DIR -m addi_desktop status`.
# Linux's / is Z:\. WINE_LOCALE=zh_CN gives Chinese Windows (cp936); the default is English (cp1252).
# To end whatever is left running: WINEPREFIX=DIR/prefix wineserver -k
set -euo pipefail
[ -n "${DISPLAY:-}" ] || exec xvfb-run -a -s '-screen 0 1280x900x24' bash "$0" "$@"
dir=$(realpath "$1")
shift
export WINEPREFIX=$dir/prefix WINEDEBUG=${WINEDEBUG:--all}
# Without winedbg, a crash shows no dialog to wait for. The mount manager makes each use of a file many times slower.
export WINEDLLOVERRIDES='winedbg.exe,winemenubuilder.exe,mountmgr.sys,mshtml='
# What `conda activate` would put on PATH: python.exe for tools, and the DLLs of ssl and sqlite3.
export WINEPATH="Z:$dir/python;Z:$dir/python/Library/bin;Z:$dir/node;Z:$dir/pwsh/powershell;Z:$dir/git/bin"
WINEPATH+=";Z:$dir/python/Lib/site-packages/bin" # For ruff.exe.
export PYTHONPATH=Z:$(realpath "$(dirname "$0")/../..")
unset PYTHONDONTWRITEBYTECODE # Compiling the libraries at each start would take most of the time.
unset PYTEST_DEBUG_TEMPROOT # It names a folder that Linux runs use too.
python=(env LOCPATH="$dir/locales" LC_ALL="${WINE_LOCALE:-en_US}.UTF-8" wine "$dir/python/python.exe" "$@")
# Under Wine 8, Python fails to start if a standard stream is a Linux file, so those go through pipes.
if [ -f /dev/stdin ]; then exec < <(cat); fi
if [ -f /dev/stderr ]; then exec 2> >(cat >&2); fi
if [ -f /dev/stdout ]; then "${python[@]}" | cat; else exec "${python[@]}"; fi
