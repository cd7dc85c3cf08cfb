"""The commands of `compare.py`, and the measuring and reporting that they share."""
