"""Readers and editors of file formats. They know nothing of the product."""
