// What the user sees: the status bar item, and the two commands.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const vscode = require('vscode');
const { Answers, activeEditor, isFile, placeOf, problemsOf } = require('./answers');
const { Link } = require('./link');

/** How long a question waits for the Addi that was started for it. */
const START_MS = 60_000;
const { t } = vscode.l10n;

/** @typedef {{ isPaused: boolean, hasWindow: boolean, failing: { name: string, cause: string }[] }} Status */

/** @param {vscode.StatusBarItem} item @param {Status | undefined} status */
function show(item, status) {
  const failing = status?.failing ?? [];
  item.backgroundColor = failing.length ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  if (!status) {
    [item.text, item.tooltip] = ['$(debug-disconnect) Addi', t('Addi is not running. Click to start it.')];
  } else if (failing.length) {
    const name = failing[0].name.slice(0, 30).replaceAll('$(', '\\$(');
    const text = failing[1] ? t('Addi: {0} providers are failing', failing.length) : t('Addi: {0} is failing', name);
    item.text = `$(warning) ${text}`;
    item.tooltip = failing.map((provider) => `${provider.name}: ${provider.cause}`).join('\n');
  } else if (status.isPaused) {
    [item.text, item.tooltip] = ['$(debug-pause) Addi', t('Addi is paused.')];
  } else {
    [item.text, item.tooltip] = ['$(check) Addi', t('Addi is running.')];
  }
}

/**
 * Neither in the workspace nor with the editor's own variables, which Addi's tools would inherit.
 * @param {string[]} command
 */
function start([program, ...words]) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(VSCODE_|ELECTRON_|ADDI_HOME$)/.test(name)),
  );
  /** @param {unknown} cause */
  const failed = (cause) =>
    vscode.window.showErrorMessage(
      t('Addi cannot be started: {0}. If it has moved, update this extension on its Clients page.', String(cause)),
    );
  spawn(program, words, { cwd: path.dirname(program), env, detached: true, stdio: 'ignore' })
    .on('error', (error) => failed(error.message))
    .on('exit', (code) => code && failed(`exit ${code}`))
    .unref();
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  /** Addi adds this file when it packs the extension. @type {{ state: string, command: string[] }} */
  const installation = JSON.parse(fs.readFileSync(path.join(context.extensionPath, 'installation.json'), 'utf8'));
  const item = vscode.window.createStatusBarItem('addi', vscode.StatusBarAlignment.Right);
  const answers = new Answers();
  /** @type {Status | undefined} */
  let status;
  /** @type {{ message: object, until: number } | undefined} */
  let waiting;

  const link = new Link(
    installation.state,
    async (message) => {
      if (message.question) {
        link.send({ id: message.id, answer: await answers.answer(message.question).catch(() => null) });
      } else if (message.status) {
        show(item, (status = message.status));
        if (waiting && Date.now() < waiting.until) open(waiting.message);
        waiting = undefined;
      }
    },
    () => show(item, (status = undefined)),
  );

  /** @param {object} message */
  function open(message) {
    if (status?.hasWindow) {
      link.send(message);
    } else if (status) {
      vscode.window.showWarningMessage(t('Addi is serving without a window. Stop “addi serve”, then try again.'));
    } else {
      waiting = { message, until: Date.now() + START_MS };
      link.connect();
      start(installation.command);
    }
  }

  /** From a menu it gets at most the file's address. @param {unknown} uri @param {vscode.Diagnostic[]} [diagnostics] */
  function ask(uri, diagnostics) {
    const chosen = Array.isArray(diagnostics) ? diagnostics : [];
    const editor = activeEditor();
    const named = vscode.workspace.textDocuments.find((each) => each.uri.toString() === String(uri));
    const document = chosen.length ? named : (named ?? editor?.document);
    const folder = document && isFile(document.uri) && vscode.workspace.getWorkspaceFolder(document.uri);
    if (!vscode.workspace.isTrusted) {
      vscode.window.showWarningMessage(t('Addi is told nothing about a window in Restricted Mode.'));
    } else if (!folder) {
      vscode.window.showWarningMessage(
        t('Addi can be asked only about a file in an open folder, on the computer where Addi runs.'),
      );
    } else {
      const selection = editor?.document === document ? editor.selection : new vscode.Range(0, 0, 0, 0);
      const here = vscode.languages.getDiagnostics(document.uri).filter((each) => each.range.intersection(selection));
      const lines = chosen.map(({ range }) => new vscode.Range(range.start.line, 0, range.end.line + 1, 0));
      const range = lines.length ? lines.reduce((all, each) => all.union(each)) : selection;
      const place = { ...placeOf(document, range), problems: problemsOf(chosen.length ? chosen : here) };
      open({ ask: { folder: folder.uri.fsPath, place } });
    }
  }

  /** @type {vscode.CodeActionProvider['provideCodeActions']} */
  function provideCodeActions(document, _range, { diagnostics }) {
    if (!vscode.workspace.isTrusted || !problemsOf([...diagnostics]).length) return [];
    const action = new vscode.CodeAction(t('Ask Addi about this'), vscode.CodeActionKind.QuickFix);
    action.command = { title: action.title, command: 'addi.ask', arguments: [document.uri, diagnostics] };
    return [action];
  }

  context.subscriptions.push(
    link,
    answers,
    item,
    vscode.commands.registerCommand('addi.open', () => open({})),
    vscode.commands.registerCommand('addi.ask', ask),
    vscode.languages.registerCodeActionsProvider(
      { scheme: 'file' },
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    // Addi asks for the folders once on each connection.
    vscode.workspace.onDidChangeWorkspaceFolders(() => link.reconnect()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => link.reconnect()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && !status && link.connect()),
  );
  [item.name, item.command] = ['Addi', 'addi.open'];
  show(item, undefined);
  item.show();
  link.connect();
}

module.exports = { activate };
