"""A path is read in one pass: `listing` says what is there, and `choosing` picks one reader.

The readers are `folders`, `label_lists`, `tables`, `npz`, `idx` and `cifar`, and the other modules
are their parts. A reader's `claim(files)` picks the files of its format, and its
`read(where, files, size)` makes Examples of them, marking as used each file whose data it takes.
"""
