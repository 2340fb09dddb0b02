"""Changes of direction."""
