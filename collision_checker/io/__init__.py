"""Files: maps, GeoJSON, paths and footprints."""
