"""Files on the disk: reading damaged ones, writing safely, and the format of a saved model."""
