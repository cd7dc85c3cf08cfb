"""The workloads, one module a family, and the asv suite that times them.

Each family has `TABLE`, its rows of the headline table; `FEATURES`, the cases beyond those; and
`at_size`, a typical call of each of its functions. `compare.py` times the same objects.
"""
