"""A body along a whole path, continuously or at samples."""
