"""The roadscribe command."""
