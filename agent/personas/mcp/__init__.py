"""A persona's real tools, from a server that speaks the Model Context Protocol."""
