"""Everything but the page."""
