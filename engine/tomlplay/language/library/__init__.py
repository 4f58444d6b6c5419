"""The operators and functions. Each is defined once, for the checker and both back ends."""
