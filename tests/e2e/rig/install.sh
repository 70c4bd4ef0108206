#!/usr/bin/env bash
# install.sh DIR: puts VS Code with Copilot Chat (code-server), four terminal agents, llama.cpp and
# SmolLM2-360M-Instruct in DIR.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
for program in micromamba chromium ip unshare; do
  command -v $program >/dev/null || { echo "The end-to-end tests need $program on PATH." >&2; exit 1; }
done
mkdir -p "$1/vscode" "$1/agents" "$1/model"

cd "$1/vscode"
if [ ! -e ready ]; then
  [ -x node/bin/node ] || micromamba create -q -y -p "$PWD/node" -c conda-forge 'nodejs=24' >/dev/null
  export PATH="$PWD/node/bin:$PATH"
  quiet=(--ignore-scripts --legacy-peer-deps --no-audit --no-fund --loglevel=error)
  echo '{"private": true}' >package.json
  npm install "${quiet[@]}" playwright-core
  tar xzf "$(npm pack --silent code-server@4.151.0)"
  # Three pinned dependencies of this release are not published; these stand in for them.
  npm --prefix package/lib/vscode pkg set \
    'dependencies[@microsoft/copilot-sdk]=npm:@github/copilot-sdk@1.0.15' \
    'dependencies[@vscode/diff]=latest' 'dependencies[@vscode/proxy-agent]=latest'
  for folder in package package/lib/vscode package/lib/vscode/extensions; do
    (cd "$folder" && npm install --omit=dev "${quiet[@]}")
  done
  touch ready
fi

cd "$1/agents"
if [ ! -e ready ]; then
  ln -sfn ../vscode/node node
  echo '{"private": true}' >package.json
  PATH="$PWD/node/bin:$PATH" npm install --ignore-scripts --save-exact --no-audit --no-fund --loglevel=error \
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 opencode-ai@1.19.5 @github/copilot@1.0.102
  # The skipped install scripts of these two only put the native binary in place.
  link() { ln -sfn "../${2#node_modules/}" "node_modules/.bin/$1"; }
  link claude "$(ls node_modules/@anthropic-ai/claude-code-linux-*/claude | grep -v musl | head -1)"
  link opencode "$(ls node_modules/opencode-linux-*/bin/opencode | grep -v musl | head -1)"
  touch ready
fi

cd "$1/model"
if [ ! -e ready ]; then
  [ -x llama/bin/llama-server ] || micromamba create -q -y -p "$PWD/llama" -c conda-forge 'llama.cpp=*=cpu*' >/dev/null
  python3 -m venv venv
  venv/bin/pip install -q huggingface_hub gguf numpy
  venv/bin/hf download HuggingFaceTB/SmolLM2-360M-Instruct \
    config.json model.safetensors tokenizer.json tokenizer_config.json --local-dir smol >/dev/null
  venv/bin/python "$here/to_gguf.py" smol smol.gguf
  touch ready
fi
