// Keeps the player's folder, which lies in Python's memory, in the browser and alike in every tab.
//
// Only localStorage can be written while a tab closes, and only IndexedDB has room for large saves. So each file has
// an entry in the first, "STAMP CONTENT", and a large file's content then moves to the second.

const LARGE = 16384; // bytes
const REFUSED = "This browser does not let the game store anything, so scores and saves last only until you leave.";
const FULL = "This browser has no more room for the game, so new scores and saves last only until you leave.";

function toBase64(bytes) {
  const pieces = [];
  for (let at = 0; at < bytes.length; at += LARGE) pieces.push(String.fromCharCode(...bytes.subarray(at, at + LARGE)));
  return btoa(pieces.join(""));
}

const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

function openDatabase() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("tomlplay", 1);
    request.onupgradeneeded = () => request.result.createObjectStore("files");
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  }).catch(() => null);
}

export class Storage {
  /** Whether some of what is written will not outlast the tab. */
  isLossy = false;
  #prefix;
  #home;
  #tell;
  #FS;
  #local = null;
  #database = null;
  #stamps = new Map(); // of each file in memory that is stored, by path
  #changed = new Set();

  /** `name` keeps this game's files from those of others on the same site. */
  constructor(name, home, tell) {
    this.#prefix = `tomlplay:${JSON.stringify(name)}:`;
    this.#home = home;
    this.#tell = (loss) => {
      this.isLossy = true;
      tell(loss);
    };
  }

  /** Brings the stored files into the file system, and notes its changes from then on. */
  async attach(FS) {
    this.#FS = FS;
    FS.mkdirTree(this.#home);
    try {
      this.#local = localStorage;
      this.#local.getItem(this.#prefix);
    } catch {
      this.#local = null;
    }
    if (!this.#local) return this.#tell(REFUSED);
    this.#database = await openDatabase();
    window.addEventListener("storage", ({ key }) => key?.startsWith(this.#prefix) && this.#take(key));
    await this.pull();
    for (const path of this.#stamps.keys()) {
      // A tab that was closing had no time to move these.
      if (this.#entry(this.#keyOf(path))[1]?.length > 2 * LARGE) this.#moveToDatabase(path, true);
    }
    // The engine writes a file under another name and then renames it, so these see every change.
    for (const name of ["rename", "unlink"]) {
      const original = FS[name];
      FS[name] = (...paths) => {
        original(...paths);
        for (const path of paths) {
          if (path.startsWith(`${this.#home}/`) && !path.endsWith(".tmp")) this.#changed.add(path);
        }
      };
    }
  }

  /** Takes in what other tabs have written. */
  pull() {
    const keys = Object.keys(this.#local ?? {}).filter((key) => key.startsWith(this.#prefix));
    return Promise.all(keys.map((key) => this.#take(key)));
  }

  /** Stores what has changed. Call it before the script ends in which Python wrote. */
  push() {
    for (const changed of this.#changed) {
      const stored = [...this.#stamps.keys()].filter((path) => path === changed || path.startsWith(`${changed}/`));
      const present = this.#filesAt(changed);
      for (const path of present) this.#store(path);
      for (const path of stored) if (!present.includes(path)) this.#remove(path);
    }
    this.#changed.clear();
  }

  #filesAt(path) {
    const FS = this.#FS;
    if (!FS.analyzePath(path).exists) return [];
    if (!FS.isDir(FS.stat(path).mode)) return [path];
    return FS.readdir(path).flatMap((name) => (name === "." || name === ".." ? [] : this.#filesAt(`${path}/${name}`)));
  }

  #keyOf(path) {
    return this.#prefix + path.slice(this.#home.length);
  }

  #entry(key) {
    return this.#local.getItem(key)?.split(" ") ?? [];
  }

  #request(mode, act) {
    return new Promise((resolve, reject) => {
      const transaction = this.#database.transaction("files", mode);
      const request = act(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      transaction.commit();
    });
  }

  #tryToSet(key, entry) {
    try {
      this.#local.setItem(key, entry);
      return true;
    } catch {
      return false;
    }
  }

  #store(path) {
    const [key, content] = [this.#keyOf(path), this.#FS.readFile(path)];
    const stamp = `${this.#FS.stat(path).mtime.getTime()}-${Math.random().toString(36).slice(2)}`;
    const inline = this.#tryToSet(key, `${stamp} ${toBase64(content)}`);
    // The entry comes first, so that it names the file even if the tab is gone before the database has answered.
    const named = inline || (!this.#local.getItem(key) && this.#tryToSet(key, stamp));
    if (named) this.#stamps.set(path, stamp);
    if (!inline || content.length > LARGE) this.#moveToDatabase(path, inline, stamp);
  }

  async #moveToDatabase(path, inline, stamp = this.#stamps.get(path)) {
    const key = this.#keyOf(path);
    const [before] = this.#entry(key);
    try {
      await this.#request("readwrite", (files) => files.put(this.#FS.readFile(path), key));
      if (this.#entry(key)[0] !== before) return; // there is a newer one
      this.#local.setItem(key, stamp);
      this.#stamps.set(path, stamp);
    } catch {
      if (!inline) this.#tell(FULL);
    }
  }

  #remove(path) {
    const key = this.#keyOf(path);
    this.#stamps.delete(path);
    this.#local.removeItem(key);
    if (this.#database) this.#request("readwrite", (files) => files.delete(key)).catch(() => {});
  }

  async #take(key) {
    const FS = this.#FS;
    const path = this.#home + key.slice(this.#prefix.length);
    const [stamp, text] = this.#entry(key);
    if (stamp === this.#stamps.get(path)) return;
    if (!stamp) {
      if (FS.analyzePath(path).exists) FS.unlink(path);
      this.#changed.delete(path);
      this.#stamps.delete(path);
      return;
    }
    const fromDatabase = () => this.#request("readonly", (files) => files.get(key)).catch(() => null);
    const content = text === undefined ? await fromDatabase() : fromBase64(text);
    if (!content || this.#entry(key)[0] !== stamp) return;
    const time = Number.parseInt(stamp, 10);
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, content);
    FS.utime(path, time, time);
    this.#stamps.set(path, stamp);
  }
}
