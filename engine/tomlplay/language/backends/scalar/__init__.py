"""Compiles IR to Python functions over plain values."""
