"""Getting the kit and a project ready: install, doctor, adopt, plugin and package."""
