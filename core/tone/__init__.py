"""Tone controls, and reading them back from a caption."""
