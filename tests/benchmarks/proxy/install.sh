#!/bin/sh
# Installs the peers into the folder given, each in an environment of its own. It starts none of them.
set -eu
mkdir -p "$1/node"
cd "$1"
python3 -m venv litellm
litellm/bin/pip install --quiet 'litellm[proxy]==1.108.22'
cd node
# With a newer @hono/node-server, Portkey answers every stream with a 500.
cat >package.json <<'JSON'
{
  "private": true,
  "dependencies": { "@portkey-ai/gateway": "1.15.2", "@musistudio/claude-code-router": "2.0.0" },
  "overrides": { "@hono/node-server": "1.13.8" }
}
JSON
npm install --ignore-scripts --no-audit --no-fund
