"""Makes a static web site of a game, with Pyodide as its Python."""
