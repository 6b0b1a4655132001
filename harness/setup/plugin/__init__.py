"""The kit as a plugin.

The plugin's own folder is the client's, and is never written to. The hooks run a mirror of it in the plugin's data
folder, pinned and bundled like an install. The mirror's pins also have that folder, and its digest.
"""
