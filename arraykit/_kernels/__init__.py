"""The compiled core. Kernels compute and return a status; they neither validate nor raise."""
