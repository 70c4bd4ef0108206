// The one connection to Addi: an HTTP request and its reply that both stay open, with a JSON object on each line.
// It is a bare socket, since the editor may send `http` through a proxy, or use another socket for the next request.
const crypto = require('node:crypto');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');

const FILES = ['link.json', 'state.json'];
const HANDSHAKE_MS = 10_000;

/** @typedef {{ port: number, key: string, token: string }} Address */

/** @param {string} folder @returns {Address | undefined} */
function addressIn(folder) {
  try {
    const [{ port, key }, { token }] = FILES.map((name) =>
      JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')),
    );
    return Number.isInteger(port) && port > 0 && port < 65536 && key && token ? { port, key, token } : undefined;
  } catch {
    return undefined;
  }
}

class Link {
  /** @type {net.Socket | undefined} */ #socket;
  /** @type {fs.FSWatcher | undefined} */ #watcher;
  #address = '';
  #isOpen = false;
  #folder;
  #heard;
  #lost;

  /** @param {string} folder Addi's state folder. @param {(message: any) => void} heard @param {() => void} lost */
  constructor(folder, heard, lost) {
    this.#folder = folder;
    this.#heard = heard;
    this.#lost = lost;
  }

  /** Connects unless it is connected. Addi writes link.json whenever it opens a port, which calls this again. */
  connect() {
    this.#watch();
    const address = addressIn(this.#folder);
    if (address && !(this.#socket && this.#address === JSON.stringify(address))) {
      this.#drop();
      this.#address = JSON.stringify(address);
      this.#dial(address);
    }
  }

  reconnect() {
    this.#drop();
    this.connect();
  }

  /** @param {object} message */
  send(message) {
    // Going through UTF-8 mends a character that a cut has halved.
    const line = JSON.stringify(message, (_, value) => (typeof value === 'string' ? `${Buffer.from(value)}` : value));
    if (this.#isOpen) this.#socket?.write(`${Buffer.byteLength(`${line}\n`).toString(16)}\r\n${line}\n\r\n`);
  }

  dispose() {
    this.#watcher?.close();
    this.#drop();
  }

  #drop() {
    const wasOpen = this.#isOpen;
    this.#socket?.destroy();
    this.#socket = undefined;
    this.#isOpen = false;
    if (wasOpen) this.#lost();
  }

  /** Watches the state folder or, while there is none, the nearest folder above it. */
  #watch() {
    let [folder, names] = [this.#folder, FILES];
    while (!fs.existsSync(folder) && folder !== path.dirname(folder)) {
      [folder, names] = [path.dirname(folder), [path.basename(folder)]];
    }
    const earlier = this.#watcher;
    try {
      const watcher = fs.watch(folder, (_, name) => {
        if (!name || [...names, path.basename(folder)].includes(name) || !fs.existsSync(folder)) this.connect();
      });
      this.#watcher = watcher.on('error', () => watcher.close());
    } catch {
      this.#watcher = undefined; // The system is out of watches. The window's next focus connects.
    }
    earlier?.close();
    if (names !== FILES && fs.existsSync(path.join(folder, names[0]))) this.#watch();
  }

  /**
   * Any program may have the port by now, so it first has to prove that it knows the token.
   * @param {Address} address
   */
  #dial({ port, key, token }) {
    const challenge = crypto.randomBytes(16).toString('hex');
    const proof = crypto.createHmac('sha256', token).update(`${port} ${challenge}`).digest('hex');
    const socket = (this.#socket = net.connect({ port, host: '127.0.0.1', noDelay: true, timeout: HANDSHAKE_MS }));
    /** @param {string} method @param {string[]} headers */
    const request = (method, ...headers) =>
      socket.write([`${method} /editor/link HTTP/1.1`, `Host: 127.0.0.1:${port}`, ...headers, '', ''].join('\r\n'));
    let [rest, isProven] = ['', false];

    /** Each chunk of the reply is one message, so the lines that frame them need no reading. @param {string} line */
    const read = (line) => {
      if (!isProven && line === `x-addi-proof: ${proof}`) {
        isProven = true;
        request('POST', `Authorization: Bearer ${token}`, `X-Addi-Link: ${key}`, 'Transfer-Encoding: chunked');
      } else if (!isProven) {
        if (!line) socket.destroy();
      } else if (line.startsWith('HTTP/')) {
        this.#isOpen = line.startsWith('HTTP/1.1 200');
        this.#isOpen ? socket.setTimeout(0) : socket.destroy();
      } else if (this.#isOpen && line.startsWith('{')) {
        this.#heard(JSON.parse(line));
      }
    };
    socket.setEncoding('utf8').on('data', (text) => {
      const lines = (rest + text).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) if (!socket.destroyed) read(line.trimEnd());
      if (!isProven && socket.bytesRead > 10_000) socket.destroy();
    });
    socket.on('timeout', () => socket.destroy()).on('error', () => {});
    socket.on('close', () => {
      if (this.#socket === socket) this.#isOpen ? this.reconnect() : this.#drop();
    });
    request('HEAD', `X-Addi-Challenge: ${challenge}`);
  }
}

module.exports = { Link };
