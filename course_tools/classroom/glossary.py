"""The glossary as a notebook. JupyterLab would open a Markdown file in its editor, as raw text."""

from course_tools.ipynb import Notebook, new_notebook

GLOSSARY = "glossary.ipynb"


def glossary_notebook(text: str) -> Notebook:
    """One cell. JupyterLab adds cells only when it is idle, and a link would have to wait."""
    return new_notebook(text)


def link_to_glossary(text: str) -> str:
    return text.replace("](../docs/glossary.md", f"]({GLOSSARY}")
