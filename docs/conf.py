"""Sphinx's settings. The reference is read from the installed package."""

from importlib.metadata import version as installed_version

project = "arraykit"
release = installed_version(project)
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc"]
exclude_patterns = ["_build"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 2
default_role = "py:obj"
autodoc_typehints = "none"
autodoc_use_type_comments = False
numpydoc_show_class_members = False
