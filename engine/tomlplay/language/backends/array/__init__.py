"""Compiles IR to closures over numpy arrays, which have a lane for each match."""
