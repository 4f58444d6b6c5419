"""The command line. Each module of `commands` is one command, with a docstring, `configure(parser)` and `run(options)`."""
