"""Raw samples to a sound track in the pitch's frame, and what was repaired."""
