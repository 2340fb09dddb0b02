"""The main job: one session's files to its tables."""
