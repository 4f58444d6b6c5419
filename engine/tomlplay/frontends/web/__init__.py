"""Shows a stage in a web page, under Pyodide. `static/` holds the page: a thin layer over the browser's own APIs."""
