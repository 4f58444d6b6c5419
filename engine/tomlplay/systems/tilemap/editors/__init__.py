"""What reading the maps of Tiled and of LDtk have in common."""
