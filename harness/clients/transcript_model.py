"""What a transcript holds, whichever client wrote it."""


class Transcripts:
    """How to find and read one client's transcripts."""
