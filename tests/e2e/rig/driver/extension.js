// Runs inside VS Code. Takes turn-N.json from the exchange folder, runs it, and leaves outcome-N.json.
const vscode = require('vscode');
const fs = require('fs');
const run = vscode.commands.executeCommand;
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const file = (name) => `${process.env.ADDI_E2E_EXCHANGE}/${name}`;

async function enableChat(selector) {
  const manage = () => run('workbench.action.chat.manage'); // Resolves only when its editor closes.
  manage();
  for (let tries = 0; !(await vscode.lm.selectChatModels(selector)).length; tries++) {
    if (tries > 120) throw new Error(`VS Code does not list the model ${selector.id}`);
    if (tries % 20 === 19) manage(); // On a busy machine, the first can come too early.
    await sleep(1000);
  }
  fs.writeFileSync(file('escape'), '');
  await sleep(2000);
}

// Through Copilot's client but without its agent prompt, which small models cannot hold.
async function askPlain(selector, prompt) {
  const [model] = await vscode.lm.selectChatModels(selector);
  const reply = await model.sendRequest([vscode.LanguageModelChatMessage.User(prompt)]);
  let text = '';
  for await (const piece of reply.text) text += piece;
  return { text };
}

async function askAgent(modelSelector, query, sameChat) {
  if (!sameChat) await run('workbench.action.chat.newLocalChat');
  await sleep(1000);
  const result = await run('workbench.action.chat.open', { query, mode: 'agent', modelSelector, blockOnResponse: true });
  // The command returns early when a tool waits for approval; the browser side grants it.
  if (result?.type === 'confirmation') await sleep(10000);
  if (!result) throw new Error('chat gave no result');
  return { error: result.errorDetails?.message };
}

// The first time, it waits for the language's own server to find a problem.
async function open({ file, line, typed, command }, first) {
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(file));
  const { uri } = editor.document;
  if (typed) await editor.edit((edit) => edit.insert(new vscode.Position(line - 1, 0), typed));
  const { range } = editor.document.lineAt(line - 1);
  editor.selection = new vscode.Selection(range.start, range.end);
  for (let tries = 0; first && !vscode.languages.getDiagnostics(uri).length; tries++) {
    if (tries > 120) throw new Error(`VS Code finds no problem in ${file}`);
    await sleep(500);
  }
  if (command) await run(command);
  return { actions: (await run('vscode.executeCodeActionProvider', uri, range)).map((action) => action.title) };
}

async function take(turn, first) {
  if (turn.file) return open(turn, first);
  const selector = { vendor: 'customendpoint', id: turn.model };
  if (first) await enableChat(selector);
  if (turn.engine === 'copilot') return {}; // The browser side runs that.
  return turn.plain ? askPlain(selector, turn.prompt) : askAgent(selector, turn.prompt, turn.sameChat);
}

exports.activate = () => {
  (async () => {
    for (let n = 0; ; n++) {
      while (!fs.existsSync(file(`turn-${n}.json`))) await sleep(200);
      const turn = JSON.parse(fs.readFileSync(file(`turn-${n}.json`)));
      const outcome = await take(turn, n === 0).catch((error) => ({ error: String(error) }));
      fs.writeFileSync(file(`outcome-${n}.json`), JSON.stringify(outcome));
    }
  })();
};
