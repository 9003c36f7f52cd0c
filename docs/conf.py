"""Sphinx settings. `book.py` assembles the pages."""

project = html_title = "hmmlib"
author = "the hmmlib authors"
html_show_copyright = False
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx-mathjax-offline"]
html_theme = "sphinx_book_theme"
html_theme_options = {"use_download_button": False, "show_toc_level": 1}
html_static_path = ["static"]
html_css_files = ["book.css"]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
myst_dmath_double_inline = True
smartquotes = False  # A prime is not an apostrophe.
nb_execution_mode = "off"  # `make test` checks the stored outputs.
nb_render_markdown_format = "myst"
nb_code_prompt_show = "Show the solution"
nb_code_prompt_hide = "Hide the solution"

default_role = "code"
# A type such as "shape (width, 4)" is prose, and must not become links.
napoleon_use_param = napoleon_use_rtype = False
napoleon_custom_sections = [("Attributes", "params_style")]
autodoc_member_order = "bysource"
autodoc_typehints_format = "short"
python_use_unqualified_type_names = True
python_maximum_signature_line_length = 90
