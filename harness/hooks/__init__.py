"""What runs for each of a client's events: the handlers, the one crash policy, and the resident helper."""
