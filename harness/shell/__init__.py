"""Command text to syntax tree, for bash and the zsh that looks like it. Parsing runs nothing and reads no file."""
