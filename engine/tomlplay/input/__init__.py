"""Key names, input events, and the state of the keys and the pointer."""
