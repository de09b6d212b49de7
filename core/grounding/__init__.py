"""Showing a model, or a viewer, who is where."""
