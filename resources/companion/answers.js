// What the window tells Addi when asked. Only files on this computer count, and Addi decides what a model may see.
const fs = require('node:fs/promises');
const path = require('node:path');
const vscode = require('vscode');

const MAX_SELECTION = 20_000;
const MAX_TEXT = 2_000_000;
const MAX_PROBLEMS = 200;
/** Addi gives up after two seconds. */
const WAIT_MS = 1400;
/** A language server reports in steps, and often first that all is well. */
const QUIET_MS = 350;
/** Problems that have not changed this long after an edit are not going to. */
const RECHECK_MS = 10_000;

/** @param {vscode.Uri} uri */
const isFile = (uri) => uri.scheme === 'file';
/** A new file that has a name but was never saved is untitled. @param {vscode.Uri} uri */
const isBound = (uri) => isFile(uri) || (uri.scheme === 'untitled' && path.isAbsolute(uri.fsPath));
/** @param {vscode.Diagnostic} diagnostic */
const isProblem = (diagnostic) => diagnostic.severity !== vscode.DiagnosticSeverity.Hint;
/** @param {string} file */
const realOf = (file) => fs.realpath(file).catch(() => file);
const folders = () => (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri).filter(isFile);
const documents = () => vscode.workspace.textDocuments.filter((document) => isFile(document.uri));
const tabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs);

/** A diff's tab stands for its changed side. @param {vscode.Tab | undefined} tab @returns {string[]} */
function fileOf(tab) {
  const input = /** @type {{ uri?: vscode.Uri, modified?: vscode.Uri } | undefined} */ (tab?.input);
  const uri = input?.uri ?? input?.modified;
  return uri && isFile(uri) ? [uri.fsPath] : [];
}

/** A panel such as Output also counts as the active editor while it has the focus. */
function activeEditor() {
  const { activeTextEditor, visibleTextEditors, tabGroups } = vscode.window;
  const [shown] = fileOf(tabGroups.activeTabGroup.activeTab);
  const editors = [activeTextEditor, ...visibleTextEditors];
  return editors.find((editor) => editor && isFile(editor.document.uri) && editor.document.uri.fsPath === shown);
}

/** @param {vscode.Diagnostic[]} diagnostics */
function problemsOf(diagnostics) {
  return diagnostics
    .filter(isProblem)
    .sort((one, other) => one.severity - other.severity || one.range.start.line - other.range.start.line)
    .slice(0, MAX_PROBLEMS)
    .map(({ range, severity, message, source, code }) => ({
      line: range.start.line + 1,
      severity: ['error', 'warning', 'info'][severity],
      message: message.slice(0, 1000),
      source: [source, typeof code === 'object' ? code?.value : code].filter(Boolean).join(' '),
    }));
}

/** @param {vscode.TextDocument} document @param {vscode.Range} range */
function placeOf(document, range) {
  const { start, end } = range;
  const text = document.getText(range);
  return {
    path: document.uri.fsPath,
    first: start.line + 1,
    last: end.line > start.line && end.character === 0 ? end.line : end.line + 1,
    text: text.slice(0, MAX_SELECTION),
    isCut: text.length > MAX_SELECTION,
    isUnsaved: document.isDirty,
  };
}

class Answers {
  #focused = vscode.window.state.focused ? Date.now() : 0;
  /** When each file's text, and its problems, last changed. @type {Map<string, number>} */
  #edited = new Map();
  /** @type {Map<string, number>} */
  #checked = new Map();
  /** When the editor itself last saved each. @type {Map<string, number>} */
  #saved = new Map();
  /** Until when each had problems, by the editor's events, which lag behind its list. @type {Map<string, number>} */
  #flawed = new Map();
  /** When each problem came. @type {WeakMap<vscode.Diagnostic, number>} */
  #reported = new WeakMap();
  /** @type {Set<() => void>} */
  #waiting = new Set();
  #subscriptions = [
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused) this.#focused = Date.now();
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length) this.#note(this.#edited, [document.uri]);
    }),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => this.#note(this.#saved, [uri])),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      for (const uri of uris.filter(isFile)) {
        const found = vscode.languages.getDiagnostics(uri).filter(isProblem);
        for (const each of found) if (!this.#reported.has(each)) this.#reported.set(each, Date.now());
        const earlier = this.#flawed.get(uri.fsPath) ?? 0;
        this.#flawed.set(uri.fsPath, found.length ? Infinity : Math.min(earlier, Date.now()));
      }
      this.#note(this.#checked, uris);
    }),
  ];

  /** @param {{ about: string, path: string }} question */
  async answer(question) {
    const answer = vscode.workspace.isTrusted && (await this.#about(question));
    return answer ? { ...answer, focused: this.#focused } : null;
  }

  dispose() {
    for (const subscription of this.#subscriptions) subscription.dispose();
  }

  /** @param {{ about: string, path: string }} question */
  async #about({ about, path: file }) {
    switch (about) {
      case 'folders':
        return { folders: folders().map((uri) => uri.fsPath) };
      case 'active': {
        const editor = activeEditor();
        const [shown] = fileOf(vscode.window.tabGroups.activeTabGroup.activeTab);
        const place = editor ? placeOf(editor.document, editor.selection) : shown && { path: shown };
        return { place: place || null, tabs: tabs().flatMap(fileOf) };
      }
      case 'unsaved': {
        // Notebooks, and tabs that were restored but not yet shown, have no document.
        const dirty = tabs().filter((tab) => tab.isDirty);
        const typed = vscode.workspace.textDocuments.filter((document) => document.isDirty && isBound(document.uri));
        return { unsaved: [...dirty.flatMap(fileOf), ...typed.map((document) => document.uri.fsPath)] };
      }
      case 'text': {
        const text = documents()
          .find((each) => each.isDirty && each.uri.fsPath === file)
          ?.getText();
        return text !== undefined && text.length <= MAX_TEXT && { text };
      }
      case 'problems':
        return this.#problems(file);
    }
  }

  /** After an edit it waits until the editor has loaded the file again and has checked it. @param {string} real */
  async #problems(real) {
    const deadline = Date.now() + WAIT_MS;
    const [uri, { mtimeMs }] = await Promise.all([this.#uriOf(await realOf(real)), fs.stat(real)]);
    const document = documents().find((each) => each.uri.fsPath === uri.fsPath);
    // Many checkers run only when the editor itself saves, so their problems outlast another program's change.
    const written = Math.floor(mtimeMs) > (this.#saved.get(uri.fsPath) ?? 0) ? Math.floor(mtimeMs) : 0;
    const saved = document ? await fs.readFile(real, 'utf8') : '';
    /** Whatever the file's encoding and line ends. @param {string} text */
    const bare = (text) => text.replace(/[\r\n\0\ufeff]/g, '').replace(saved.includes('\ufffd') ? /[^ -?]/g : /^/, '');
    for (;;) {
      const now = Date.now();
      const edited = Math.max(written, this.#edited.get(uri.fsPath) ?? 0);
      const checked = this.#checked.get(uri.fsPath) ?? 0;
      const found = vscode.languages.getDiagnostics(uri).filter(isProblem);
      const isLoaded = !document || document.isDirty || bare(document.getText()) === bare(saved);
      const isOld = now - edited > RECHECK_MS;
      const isRenewed = found.every((each) => (this.#reported.get(each) ?? 0) >= written);
      const isCurrent = isLoaded && isRenewed && checked > 0 && (checked >= edited || isOld);
      const until = Math.min(deadline, isCurrent || isOld ? checked + QUIET_MS : Infinity);
      if (now >= until || !(document || found.length || checked)) {
        const problems = problemsOf(found);
        const more = found.length - problems.length;
        const wasFlawed = found.length > 0 || (this.#flawed.get(uri.fsPath) ?? 0) >= (written || edited);
        const isPending = wasFlawed && !isCurrent && !isOld;
        return { problems, more, isOpen: !!document, isCurrent, isPending, isUnsaved: !!document?.isDirty };
      }
      await this.#change(until - now);
    }
  }

  /** The editor may know the file by way of a link. @param {string} real */
  async #uriOf(real) {
    const open = documents();
    const reals = await Promise.all(open.map((document) => realOf(document.uri.fsPath)));
    const found = open.find((_, index) => !path.relative(reals[index], real));
    if (found) return found.uri;
    for (const folder of folders()) {
      const inner = path.relative(await realOf(folder.fsPath), real);
      if (inner.split(path.sep)[0] !== '..' && !path.isAbsolute(inner)) {
        return vscode.Uri.file(path.join(folder.fsPath, inner));
      }
    }
    return vscode.Uri.file(real);
  }

  /** @param {Map<string, number>} times @param {readonly vscode.Uri[]} uris */
  #note(times, uris) {
    for (const uri of uris.filter(isFile)) times.set(uri.fsPath, Date.now());
    if (uris.some(isFile)) for (const wake of this.#waiting) wake();
  }

  /** @param {number} ms @returns {Promise<void>} */
  #change(ms) {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.#waiting.add(wake);
    });
  }
}

module.exports = { Answers, activeEditor, isFile, placeOf, problemsOf };
