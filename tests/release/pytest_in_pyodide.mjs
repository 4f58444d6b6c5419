// node pytest_in_pyodide.mjs WORK ROOT ARGUMENTS...: runs pytest on the project with a page's interpreter.

import { pathToFileURL } from "node:url";

const [work, root, ...options] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${work}/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/work", work);
pyodide.mountNodeFS("/project", root);
// A page has the standard library unpacked, and a plugin's fault tells it from the author's code by that path.
pyodide.runPython(`
import sysconfig
sysconfig.get_path = lambda name, *more, usual=sysconfig.get_path, **named: (
    sysconfig.__file__.partition("/sysconfig")[0] if name == "stdlib" else usual(name, *more, **named)
)`);
pyodide.FS.chdir("/project");
pyodide.runPython("import sys; sys.path[:0] = '/project/engine', '/work/packages'");
const pytest = pyodide.pyimport("pytest");
process.exitCode = Number(pytest.main(pyodide.toPy(options)));
