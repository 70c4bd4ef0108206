// vscode.js FOLDER: runs the extension in FOLDER against a stand-in for VS Code's API.
// Each line of input names a method of `editor` and its arguments. Its result is printed as a line of JSON.
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');

const handlers = {};
const on = (name) => (handler) => ((handlers[name] ??= []).push(handler), { dispose() {} });
const fire = (name, event) => (handlers[name] ?? []).forEach((handler) => handler(event));
const uriOf = (fsPath, scheme = 'file') => ({ scheme, fsPath, toString: () => `${scheme}://${fsPath}` });

class Range {
  constructor(first, from, last, to) {
    [this.start, this.end] = [
      { line: first, character: from },
      { line: last, character: to },
    ];
  }
  intersection(other) {
    return this.start.line <= other.end.line && other.start.line <= this.end.line ? this : undefined;
  }
}

const [diagnostics, commands, item] = [new Map(), {}, { show() {} }];
const group = { tabs: [] };
const vscode = {
  Range,
  Uri: { file: uriOf },
  CodeAction: class {
    constructor(title) {
      this.title = title;
    }
  },
  CodeActionKind: {},
  DiagnosticSeverity: { Hint: 3 },
  StatusBarAlignment: {},
  ThemeColor: class {},
  l10n: { t: (text, value) => text.replace('{0}', value) },
  commands: { registerCommand: (name, run) => (commands[name] = run) },
  languages: {
    getDiagnostics: (uri) => diagnostics.get(uri.fsPath) ?? [],
    onDidChangeDiagnostics: on('diagnostics'),
    registerCodeActionsProvider: (_, provider) => (editor.provider = provider),
  },
  window: {
    state: { focused: false },
    visibleTextEditors: [],
    tabGroups: { all: [group], activeTabGroup: group },
    createStatusBarItem: () => item,
    onDidChangeWindowState: on('focus'),
    showErrorMessage: (text) => editor.messages.push(text),
    showWarningMessage: (text) => editor.messages.push(text),
  },
  workspace: {
    textDocuments: [],
    getWorkspaceFolder: (uri) =>
      vscode.workspace.workspaceFolders.find((each) => uri.fsPath.startsWith(each.uri.fsPath)),
    onDidChangeTextDocument: on('text'),
    onDidSaveTextDocument: on('save'),
    onDidChangeWorkspaceFolders: on('folders'),
    onDidGrantWorkspaceTrust: on('trust'),
  },
};

const editor = {
  messages: [],
  start(folders, isTrusted) {
    const workspaceFolders = [folders].flat().map((folder) => ({ uri: uriOf(folder) }));
    Object.assign(vscode.workspace, { isTrusted, workspaceFolders });
    require(path.join(process.argv[2], 'extension.js')).activate({ extensionPath: process.argv[2], subscriptions: [] });
  },
  /** Selects whole lines, counted from 1. */
  open(file, first = 1, last = 0, scheme = 'file') {
    const document = { uri: uriOf(file, scheme), text: fs.readFileSync(file, 'utf8'), isDirty: false };
    document.getText = (range) =>
      document.text
        .split(/(?<=\n)/)
        .slice(range?.start.line, range?.end.line)
        .join('');
    vscode.workspace.textDocuments = [...vscode.workspace.textDocuments.filter((d) => d.uri.fsPath !== file), document];
    group.tabs.push((group.activeTab = { input: { uri: document.uri } }));
    vscode.window.activeTextEditor = { document, selection: new Range(first - 1, 0, last || first - 1, 0) };
  },
  type(text, isDirty = true) {
    const document = Object.assign(vscode.window.activeTextEditor.document, { text, isDirty });
    fire('text', { document, contentChanges: [text] });
  },
  save() {
    const { document } = vscode.window.activeTextEditor;
    fs.writeFileSync(document.uri.fsPath, document.text);
    fire('save', Object.assign(document, { isDirty: false }));
  },
  /** Another checker reports that it has found nothing. */
  reportAgain: (file) => fire('diagnostics', { uris: [uriOf(file)] }),
  passTime(ms) {
    const { now } = Date;
    Date.now = () => now() + ms;
  },
  /** As a network drive that has gone away does. */
  stallFiles: () => void (fs.promises.stat = () => new Promise(() => {})),
  report(file, ...problems) {
    const made = problems.map(([line, message, severity = 0]) => ({
      range: new Range(line - 1, 0, line - 1, 1),
      message,
      severity,
      source: 'lint',
    }));
    diagnostics.set(file, made);
    fire('diagnostics', { uris: [uriOf(file)] });
  },
  /** As a busy editor does after a file has changed on disk: later than one question waits. */
  recheckSoon(file, isClearedEarly) {
    if (isClearedEarly) diagnostics.delete(file); // VS Code tells of a change only some time after it.
    setTimeout(() => (editor.type(fs.readFileSync(file, 'utf8'), false), editor.report(file)), 1500);
  },
  focus: () => fire('focus', { focused: true }),
  trust: () => ((vscode.workspace.isTrusted = true), fire('trust')),
  run: (name) => commands[name](),
  /** Of the active file or, as in the Problems panel, of one that is not open. */
  quickFix(file) {
    const document = file ? { uri: uriOf(file) } : vscode.window.activeTextEditor.document;
    const [{ command }] = editor.provider.provideCodeActions(document, null, {
      diagnostics: diagnostics.get(document.uri.fsPath),
    });
    commands[command.command](...command.arguments);
  },
  status: () => item.text,
  shown: () => editor.messages,
  /** Until the file `thaw` appears. */
  freeze: () =>
    void setImmediate(() => {
      for (
        const until = Date.now() + 20_000;
        Date.now() < until && !fs.existsSync(path.join(process.argv[2], 'thaw'));
      ) {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      }
    }),
};

const load = Module._load;
Module._load = (name, ...rest) => (name === 'vscode' ? vscode : load(name, ...rest));
require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    const [name, ...values] = JSON.parse(line);
    console.log(JSON.stringify(editor[name](...values) ?? null));
  })
  .on('close', () => process.exit());
