"""A run of the tests, read from its command line and its output. `text/runners.py` has the table of runners."""
