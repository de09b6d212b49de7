"""Probing, decoding and encoding."""
