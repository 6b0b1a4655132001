"""Facts about past sessions and the repository, for a retrospective."""
