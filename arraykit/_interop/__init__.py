"""Other libraries' arrays: unwrapped on the way into an operation, and wrapped on the way out.

No library is imported here. One that the caller has not imported has no arrays to look for.
"""

from arraykit._interop._adapter import adapted

__all__ = ["adapted"]
