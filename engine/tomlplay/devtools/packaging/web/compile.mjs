// node compile.mjs PYODIDE SOURCES TARGET: compiles the Python in a zip with the page's own interpreter.

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, sources, target] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`));
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
pyodide.FS.writeFile("/sources.zip", readFileSync(sources));
pyodide.runPython(`
import importlib.util, marshal, warnings, zipfile

warnings.simplefilter("ignore")
header = importlib.util.MAGIC_NUMBER + bytes(12)
with zipfile.ZipFile("/sources.zip") as sources, zipfile.ZipFile("/compiled.zip", "w") as compiled:
    for member in sources.infolist():
        code = compile(sources.read(member), member.comment.decode(), "exec", dont_inherit=True)
        compiled.writestr(member.filename, header + marshal.dumps(code))
`);
writeFileSync(target, pyodide.FS.readFile("/compiled.zip"));
