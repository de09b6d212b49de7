"""One thin adapter for each model or runtime."""
