"""The public functions: run a job, and write its results."""
