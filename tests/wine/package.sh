#!/usr/bin/env bash
# package.sh DIR: builds the Windows program under DIR's Wine, into build/wine/addi-desktop.
# These are the steps of packaging/build.py without Inno Setup, and with uv for pip, which is slow under Wine.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
checkout=$(realpath "$here/../..")
dir=$(realpath "$1")
mkdir -p "$checkout/build/wine" && cd "$checkout/build/wine"
python() { bash "$here/python.sh" "$dir" "$@"; }

python -m venv --clear --without-pip venv
"$dir/uv/bin/uv" pip install -q --python python3 --python-platform windows --python-version 3.12 --refresh-package \
  addi-desktop --target venv/Lib/site-packages -c "$checkout/constraints.txt" -r "$checkout/packaging/requirements.txt" \
  "$checkout"
python -c 'import os, subprocess, sys; del os.environ["PYTHONPATH"]; sys.exit(subprocess.call(sys.argv[1:]))' \
  'venv\Scripts\python.exe' -m PyInstaller --noconfirm --clean --distpath . --workpath work "Z:$checkout/packaging/addi.spec"
