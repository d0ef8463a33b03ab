"""Files: maps, GeoJSON, paths, footprints and parameters."""


class InputWarning(UserWarning):
    """A file was read, but may not mean what its author thinks."""
