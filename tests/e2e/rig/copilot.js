// Runs turns on Copilot's runtime, VS Code's default engine. A window in a browser counts as remote, and VS Code joins
// that engine to custom models only in a local one. So this joins the same parts, all of them VS Code's own:
// the runtime -> the agent host's relay -> the workbench's handler -> Copilot Chat's Custom Endpoint provider.
const { createRequire, registerHooks } = require('module');
const { pathToFileURL } = require('url');

const ROOT = process.env.ADDI_E2E_VSCODE;
const HOST = pathToFileURL(`${ROOT}/out/vs/platform/agentHost/node/agentHostMain.js`).href;
const NAME = '([\\w$]+)';

// The bundles are minified and export nothing. Their parts are found by the words that minifying leaves.
function find(source, pattern) {
  const found = source.match(new RegExp(pattern));
  if (!found) throw new Error(`This VS Code has nothing like ${pattern}`);
  return found;
}

// Call this before the page loads.
exports.exposeHandler = (page) =>
  page.route('**/workbench.js', async (route) => {
    const response = await route.fetch();
    const source = await response.text();
    const [, service] = find(source, `${NAME}=${NAME}\\("agentHostByokLmHandler"\\)`);
    const [invoke] = find(source, `invokeFunction\\(${NAME},\\.\\.\\.${NAME}\\)\\{(?=this\\._throwIfDisposed)`);
    const body = `${source.replace(invoke, (head) => `${head}globalThis.services??=this;`)}
      globalThis.handler = () => services.invokeFunction((accessor) => accessor.get(${service}));
      globalThis.uncancelled = { isCancellationRequested: false, onCancellationRequested: () => ({ dispose() {} }) };`;
    await route.fulfill({ response, body });
  });

function loadAgentHost() {
  globalThis._VSCODE_NLS_MESSAGES = require(`${ROOT}/out/nls.messages.json`);
  globalThis._VSCODE_PRODUCT_JSON = require(`${ROOT}/product.json`);
  globalThis._VSCODE_PACKAGE_JSON = require(`${ROOT}/package.json`);
  globalThis._VSCODE_FILE_ROOT = `${ROOT}/out`;
  registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      if (url !== HOST) return loaded;
      const source = String(loaded.source);
      const [main] = find(source, `(?<=\\("main"\\);)${NAME}\\(\\)(?=\\.catch)`);
      const [, relay] = find(source, `${NAME}=class extends [^}]+\\}createState\\(\\)\\{return\\{toolContinuations`);
      const [, settings] = find(source, `async function ${NAME}\\(.{0,140}Failed to enumerate BYOK models from`);
      const idle = source
        .replace(`("main");${main}`, '("main");Promise.resolve()')
        .replace(/import(\{[^}]+\})from"@microsoft\/copilot-sdk"/g, (_, names) => {
          // Some of these are only in an SDK that is not published. The relay uses none.
          return `var ${names.replaceAll(' as ', ':')}=await import("@microsoft/copilot-sdk")`;
        });
      return { ...loaded, source: `${idle}\nexport { ${relay} as Relay, ${settings} as modelSettings };` };
    },
  });
  return import(HOST);
}

// Returns a function that runs one turn in a new session.
exports.startEngine = async (page, workingDirectory) => {
  const { Relay, modelSettings } = await loadAgentHost();
  const listeners = new Set();
  await page.exposeFunction('onDelta', (delta) => listeners.forEach((listener) => listener(delta)));
  await page.evaluate(() => void handler().onDidDelta(onDelta));
  const models = await page.evaluate(() => handler().listModels(uncancelled));
  const connection = {
    chat: (request) => page.evaluate((request) => handler().chat(request, uncancelled), request),
    onDidDelta: (listener) => (listeners.add(listener), { dispose: () => listeners.delete(listener) }),
  };
  const bridge = { getModels: () => models, getServingConnection: () => connection };
  const log = { trace() {}, debug() {}, info() {}, warn: console.error, error: console.error };
  const relay = new Relay(log, bridge);
  const settings = await modelSettings('session', bridge, () => relay.start(), log);
  const { CopilotClient, approveAll } = createRequire(HOST)('@microsoft/copilot-sdk');
  const client = new CopilotClient({ useLoggedInUser: false });

  return async (model, prompt) => {
    const { provider, id } = settings.models.find((offered) => offered.modelId === model);
    const session = await client.createSession({
      ...settings,
      model: `${provider}/${id}`,
      workingDirectory,
      streaming: true,
      enableConfigDiscovery: true,
      infiniteSessions: { enabled: true },
      onPermissionRequest: approveAll,
    });
    const outcome = { text: '', error: null };
    session.on('assistant.message_delta', ({ data }) => (outcome.text += data.deltaContent));
    await session.sendAndWait({ prompt }, 240_000).catch((error) => (outcome.error = String(error)));
    return outcome;
  };
};
