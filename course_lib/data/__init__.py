"""The bundled data sets, their splits, and what is done to the images before a net sees them."""


class DataError(ValueError):
    """A file cannot be used. The message names the file, the cause and the remedy."""
