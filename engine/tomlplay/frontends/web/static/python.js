// Downloads Python, the engine and the game, and starts Pyodide with their files in place.

const DOWNLOADED = 0.7; // of the progress bar
const EMPTY_ZIP = new Uint8Array([0x50, 0x4b, 5, 6, ...new Array(18).fill(0)]);

const absolute = (path) => new URL(path, document.baseURI).href;
const blobUrl = (bytes, type) => URL.createObjectURL(new Blob([bytes], { type }));

/** A gzipped file's content. The page unpacks it, so the server need not. */
async function download(path, onBytes) {
  const counter = new TransformStream({
    transform(chunk, output) {
      onBytes(chunk.length);
      output.enqueue(chunk);
    },
  });
  try {
    const response = await fetch(absolute(path));
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await new Response(
      response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip")),
    ).arrayBuffer();
  } catch (error) {
    throw new Error(`Could not load ${path} (${error.message}). Check the connection, and reload the page.`);
  }
}

/** A bundle is a line of JSON that lists each file's path and size, and then their contents. */
export function unpack(FS, bundle) {
  const bytes = new Uint8Array(bundle);
  const folders = new Set();
  let at = bytes.indexOf(10) + 1;
  for (const [path, size] of JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)))) {
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    FS.writeFile(path, bytes.subarray(at, at + size), { canOwn: true });
    at += size;
  }
}

export async function startPython(manifest, showProgress) {
  let received = 0;
  const fetchFile = (path) =>
    download(path, (count) => {
      received += count;
      showProgress((DOWNLOADED * received) / manifest.bytes);
    });
  const [wasm, { loadPyodide }, { default: createPyodideModule }, ...bundles] = await Promise.all([
    fetchFile(`${manifest.runtime}/pyodide.wasm.bin`),
    import(absolute(`${manifest.runtime}/pyodide.js`)),
    import(absolute(`${manifest.runtime}/pyodide.asm.js`)),
    ...manifest.bundles.map(fetchFile),
  ]);
  // Pyodide waits for ever if its code does not compile.
  await WebAssembly.compile(wasm).catch(() => {
    throw new Error("This game needs a newer WebAssembly than this browser has. Update the browser.");
  });
  const wasmUrl = blobUrl(wasm, "application/wasm");
  const pyodide = await loadPyodide({
    createPyodideModule,
    indexURL: `${wasmUrl}#/`, // the file's name then falls in the fragment
    stdLibURL: blobUrl(EMPTY_ZIP, "application/zip"), // a bundle has it, compiled
    lockFileContents: manifest.lock,
    env: {
      TOMLPLAY_HOME: manifest.home,
      LANGUAGE: navigator.languages.join(":"),
      PYTHONPATH: manifest.library,
    },
    async fsInit(FS) {
      for (const bundle of bundles) unpack(FS, bundle);
    },
  });
  URL.revokeObjectURL(wasmUrl);
  return pyodide;
}
