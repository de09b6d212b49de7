"""What happened: events, attributes and facts."""
