#!/usr/bin/env bash
# git.sh DIR: builds DIR/bin/git.exe from the source of Debian's git, which takes about three minutes of one core.
# It has the built-in commands only: no shell, network or translations. Git for Windows' own shell hangs under Wine.
set -euo pipefail
mkdir -p "$1/bin"
bin=$(realpath "$1/bin")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The source comes from where the system gets Debian's programs, through lists of its own that leave apt's alone.
. /etc/os-release
apt-get indextargets --no-release-info "Release: $VERSION_CODENAME" 'Component: main' \
  --format 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main' |
  sed -n 1p >sources.list
mkdir -p lists/partial
apt=(apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- -o Dir::Cache="$work"
  -o Dir::State::Lists="$work/lists" -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" source --download-only git >/dev/null
tar -xf git_*.orig.tar.xz --strip-components 1

# Windows ignores the case of its headers' names, and MinGW's are in lower case.
sed -i -E 's/^#include <.*>/\L&/' wrapper.c compat/win32/trace2_win32_process_info.c
mingw=x86_64-w64-mingw32
make -s -j"$(nproc)" git.exe uname_S=MINGW uname_R=2 MSYSTEM=MINGW64 CC=$mingw-gcc AR=$mingw-ar \
  RC="$mingw-windres -O coff" CFLAGS='-O0 -w' LDFLAGS='-static -s' \
  NO_CURL=1 NO_OPENSSL=1 NO_GETTEXT=1 NO_ICONV=1 NO_EXPAT=1 USE_LIBPCRE= USE_NED_ALLOCATOR=
mv git.exe "$bin"
