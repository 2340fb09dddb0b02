"""Distance, zones, efforts and power."""
