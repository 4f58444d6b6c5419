"""Turns draw lists into textures and draw calls for a `Device`. Every frontend draws with this."""
