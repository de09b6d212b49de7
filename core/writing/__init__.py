"""From facts and a tone to a checked caption."""
