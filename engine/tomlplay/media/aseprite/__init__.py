"""Aseprite's own files: `document` reads one, `flattening` draws its frames, and `blending` mixes its layers."""
