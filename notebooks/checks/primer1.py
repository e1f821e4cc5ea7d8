"""Primer P1: picking entries out, axes, broadcasting, and dot and matrix products."""

import numpy as np

from course_lib.exercises.definition import Case, Exercise, numbers
from course_lib.nn import Array


def distinct(rng: np.random.Generator, *shape: int) -> Array:
    """Small whole numbers that all differ, so that a misplaced one shows."""
    return 1 + rng.permutation(np.prod(shape)).reshape(shape)


def trim_border(a: Array, k: int) -> Array:
    """The matrix a, less k rows or columns on each side."""
    rows, columns = a.shape
    return a[k : rows - k, k : columns - k]


TRIM_BORDER = Exercise(
    "trim_border",
    "P1",
    trim_border,
    lambda rng: [
        Case(distinct(rng, 4, 6), 1),
        Case(distinct(rng, 8, 5), 2),
        Case(distinct(rng, 2, 3), 0, edge="a border of width 0"),
    ],
    hints=[
        "You need two slices in one pair of brackets: the rows to keep, a comma, and the columns "
        "to keep.",
        "With 6 columns and k = 1 you keep columns 1, 2, 3 and 4, which is the slice 1:5. Where "
        "did the 1 and the 5 come from?",
        "a.shape holds the numbers of rows and of columns. Each slice starts at k, and stops k "
        "short of the size of its own axis.",
    ],
)


@TRIM_BORDER.mistake(
    "slice stops at -0",
    "This is right unless k is 0. Then -k is 0 as well, and the slice 0:0 is empty. Work out "
    "where to stop from the size of the axis, in a.shape, instead of counting from the end.",
)
def minus_zero(a: Array, k: int) -> Array:
    return a[k:-k, k:-k]


@TRIM_BORDER.mistake(
    "only the rows trimmed",
    "The top and bottom are trimmed, but every column is still there. The slice for the columns "
    "goes after a comma, in the same brackets. A second pair of brackets slices the rows again.",
    times=[1, 2],
    from_the_end=[True, False],
)
def rows_only(a: Array, k: int, times: int, from_the_end: bool) -> Array:
    for size in a.shape[:times]:
        a = a[k : -k if from_the_end else size - k]
    return a


@TRIM_BORDER.mistake(
    "only the top and left trimmed",
    "You cut off the first rows and columns, but keep the last ones. Each slice needs a stop as "
    "well as a start.",
)
def no_stop(a: Array, k: int) -> Array:
    return a[k:, k:]


@TRIM_BORDER.mistake(
    "slice stops one early",
    "One row and one column too many have gone. A slice already leaves out its stop, so there is "
    "no need to subtract 1.",
)
def stops_early(a: Array, k: int) -> Array:
    return trim_border(a, k)[:-1, :-1]


@TRIM_BORDER.mistake(
    "matrix taken to be square",
    "Both slices stop at the same place, which suits only a square matrix. len(a) counts the "
    "rows, while a.shape gives the rows and the columns.",
)
def square_only(a: Array, k: int) -> Array:
    return a[k : len(a) - k, k : len(a) - k]


def pick_per_row(table: Array, columns: Array) -> Array:
    """The entry of each row that `columns` names."""
    return table[np.arange(len(table)), columns]


PICK_PER_ROW = Exercise(
    "pick_per_row",
    "P1",
    pick_per_row,
    lambda rng: [
        Case(distinct(rng, 3, 4), np.array([2, 0, 1])),
        Case(distinct(rng, 5, 3), rng.permutation([2, 2, 1, 0, 1])),
        Case(distinct(rng, 1, 4), np.array([3]), edge="a table of one row"),
    ],
    hints=[
        "Two index arrays are read in pairs. For three rows, which row numbers should be paired "
        "with the three column numbers?",
        "The row numbers are 0, 1, 2 and so on, one for each row. np.arange makes such an array.",
    ],
)


@PICK_PER_ROW.mistake(
    "whole columns picked",
    "A colon means every row for each of the columns, so you get a whole table. To get one entry "
    "from each row, give the rows as an index array too, so that the two are read in pairs.",
)
def whole_columns(table: Array, columns: Array) -> Array:
    return table[:, columns]


@PICK_PER_ROW.mistake(
    "whole rows picked",
    "An index array by itself picks along axis 0, so your column numbers are choosing whole rows. "
    "They belong after a comma, with the row numbers before it.",
)
def whole_rows(table: Array, columns: Array) -> Array:
    return table[columns]


@PICK_PER_ROW.mistake(
    "column numbers given first",
    "The two index arrays have changed places. In the brackets, the rows come first.",
)
def columns_first(table: Array, columns: Array) -> Array:
    return table[columns, np.arange(len(table))]


@PICK_PER_ROW.mistake(
    "three rows assumed",
    "Your row numbers are 0, 1 and 2 whatever the table. Make as many as it has rows.",
)
def three_rows(table: Array, columns: Array) -> Array:
    return table[[0, 1, 2], columns]


def class_mean(X: Array, y: Array, label: int) -> Array:
    """The average of the examples that have this label."""
    return X[y == label].mean(axis=0)


CLASS_MEAN = Exercise(
    "class_mean",
    "P1",
    class_mean,
    lambda rng: [
        Case(numbers(rng, 4, 3), np.array([1, 0, 1, 2]), 1),
        Case(numbers(rng, 7, 2), rng.permutation([0, 0, 0, 1, 2, 2, 3]), 0),
        Case(numbers(rng, 3, 4), np.array([5, 3, 3]), 5, edge="a label that occurs once"),
        Case(
            rng.integers(128, 256, (5, 2, 4), dtype=np.uint8),
            np.array([2, 7, 2, 2, 0]),
            2,
            edge="examples that are pictures, with two axes and a dtype of uint8",
        ),
    ],
    hints=[
        "There are two steps. First keep only the examples with the right label, and then average "
        "them.",
        "Comparing y with the label gives a mask, which can pick from X.",
        "The axis that counts the examples is the one that should disappear in the mean.",
    ],
)


@CLASS_MEAN.mistake(
    "mean of every entry",
    "You pick the right examples, but then average all their entries into one number. Name the "
    "axis that should disappear, and the others will be kept.",
)
def no_axis(X: Array, y: Array, label: int) -> Array:
    return X[y == label].mean()


@CLASS_MEAN.mistake(
    "label used as a position",
    "X[label] is the one example at that position, whatever its label. To find the examples that "
    "have this label, compare it with y, and pick with the mask.",
)
def label_as_position(X: Array, y: Array, label: int) -> Array:
    return X[label].mean(axis=0)


@CLASS_MEAN.mistake(
    "mean within each example",
    "You average along axis 1, within each example. The axis that you name is the one that "
    "disappears, and here that should be the one that counts the examples.",
)
def within_examples(X: Array, y: Array, label: int) -> Array:
    return X[y == label].mean(axis=1)


@CLASS_MEAN.mistake(
    "label ignored",
    "This is the average of all the examples. Pick out those with the right label first.",
)
def everyone(X: Array, y: Array, label: int) -> Array:
    return X.mean(axis=0)


@CLASS_MEAN.mistake(
    "divided by all the examples",
    "You add up the right examples, but divide by the number of all of them. Divide by how many "
    "you picked, as `mean` would.",
)
def wrong_count(X: Array, y: Array, label: int) -> Array:
    return X[y == label].sum(axis=0) / len(X)


def row_shares(table: Array) -> Array:
    """Each entry as a share of its row's total."""
    return table / table.sum(axis=1, keepdims=True)


ROW_SHARES = Exercise(
    "row_shares",
    "P1",
    row_shares,
    lambda rng: [
        Case(distinct(rng, 2, 3) / 4),
        Case(distinct(rng, 3, 3) / 4),
        Case(distinct(rng, 4, 2), edge="a table of whole numbers"),
        Case(distinct(rng, 1, 4) / 64, edge="a table of one row"),
    ],
    hints=[
        "Divide each entry by the total of its own row. To get one total for each row, which axis "
        "has to go?",
        "The totals must stand in a column, of shape (N, 1), to be broadcast across the rows. "
        "keepdims does that.",
    ],
)


@ROW_SHARES.mistake(
    "totals not kept as a column",
    "Your totals are right, but their shape is (N,), which lines up with the columns. That is an "
    "error for most tables, and quietly wrong for a square one. Keep them as a column, (N, 1).",
)
def flat_totals(table: Array) -> Array:
    return table / table.sum(axis=1)


@ROW_SHARES.mistake(
    "shares of each column",
    "Your columns add up to 1, and it should be the rows. Summing along axis 0 makes the rows "
    "disappear, and leaves a total for each column.",
)
def column_shares(table: Array) -> Array:
    return table / table.sum(axis=0)


@ROW_SHARES.mistake(
    "shares of the whole table",
    "Your whole table adds up to 1. With no axis, sum gives one grand total, and each row needs "
    "its own.",
)
def table_shares(table: Array) -> Array:
    return table / table.sum()


def side_by_side(pictures: Array) -> Array:
    """A stack of pictures as one wide picture."""
    rows = pictures.shape[1]
    return pictures.transpose(1, 0, 2).reshape(rows, -1)


SIDE_BY_SIDE = Exercise(
    "side_by_side",
    "P1",
    side_by_side,
    lambda rng: [
        Case(np.arange(12).reshape(2, 2, 3)),
        Case(distinct(rng, 3, 4, 2)),
        Case(distinct(rng, 1, 2, 5), edge="a single picture"),
    ],
    hints=[
        "The wide picture begins with the top row of the first picture, then the top row of the "
        "second. The stack gives the whole of the first picture before any of the second.",
        "So the wide picture's order is: row, then picture, then column. The stack's is: picture, "
        "then row, then column.",
        "Transpose so that the axes are in the wide picture's order. Then reshape, to join the "
        "last two into one.",
    ],
)


@SIDE_BY_SIDE.mistake(
    "reshaped without transposing",
    "The shape is right, but the pictures are shredded. reshape keeps the entries in their order, "
    "so your top row is filled with the first picture's rows, end to end. Reorder the axes first.",
)
def shredded(pictures: Array) -> Array:
    return pictures.reshape(pictures.shape[1], -1)


@SIDE_BY_SIDE.mistake(
    "pictures one above another",
    "You have stacked the pictures into one tall picture. To go side by side, each row of the "
    "result needs a row from every picture.",
)
def tall(pictures: Array) -> Array:
    return pictures.reshape(-1, pictures.shape[2])


@SIDE_BY_SIDE.mistake(
    "columns interleaved",
    "Each row has the right entries, but they take turns: one from each picture, then the next "
    "from each. The last axis changes fastest, so that should be the columns, not the pictures.",
)
def interleaved(pictures: Array) -> Array:
    return pictures.transpose(1, 2, 0).reshape(pictures.shape[1], -1)


@SIDE_BY_SIDE.mistake(
    "transposed but not joined",
    "The axes are in the right order, which is the hard part. There are still three of them, so "
    "join the last two.",
)
def unjoined(pictures: Array) -> Array:
    return pictures.transpose(1, 0, 2)


def cosine_between(a: Array, b: Array) -> float:
    """The cosine of the angle between two vectors."""
    return (a @ b) / (np.linalg.norm(a) * np.linalg.norm(b))


COSINE_BETWEEN = Exercise(
    "cosine_between",
    "P1",
    cosine_between,
    lambda rng: [
        Case(np.array([3.0, 4.0]), np.array([12.0, 5.0])),
        Case(np.array([1.0, -2.0, 2.0]), np.array([2.0, 6.0, -3.0])),
        Case(numbers(rng, 5) + 4, numbers(rng, 5) / 8 + 0.5),
        Case(np.array([0.01, 0.02]), np.array([0.02, 0.01]), edge="very short vectors"),
    ],
    hints=[
        "The dot product is the two lengths times the cosine. What must you divide it by, to be "
        "left with the cosine?",
        "np.linalg.norm gives a vector's length. Put brackets round all that you divide by.",
    ],
)


@COSINE_BETWEEN.mistake(
    "lengths not divided out",
    "This is the dot product, which grows with the lengths of the vectors. The cosine is what is "
    "left when both lengths are divided out.",
)
def just_the_dot(a: Array, b: Array) -> float:
    return float(a @ b)


@COSINE_BETWEEN.mistake(
    "multiplied by the second length",
    "You divide by one length and then multiply by the other. Python reads x / p * q as "
    "(x / p) * q, so the two lengths need brackets round them.",
)
def no_brackets(a: Array, b: Array) -> float:
    return a @ b / np.linalg.norm(a) * np.linalg.norm(b)


@COSINE_BETWEEN.mistake(
    "products not added up",
    "You get a number for each entry, because * multiplies in pairs and stops there. A dot "
    "product also adds them up.",
)
def elementwise(a: Array, b: Array) -> Array:
    return a * b / (np.linalg.norm(a) * np.linalg.norm(b))


@COSINE_BETWEEN.mistake(
    "len taken for the length",
    "Python's len counts a vector's entries. The length of its arrow is its norm: square the "
    "entries, add, and take the root.",
)
def counted(a: Array, b: Array) -> float:
    return a @ b / (len(a) * len(b))


@COSINE_BETWEEN.mistake(
    "lengths left squared",
    "You divide by the squares of the lengths. After squaring and adding, take the square root.",
)
def no_root(a: Array, b: Array) -> float:
    return a @ b / (a @ a * (b @ b))


def matrix_product(A: Array, B: Array) -> Array:
    """A @ B, one entry at a time."""
    out = np.zeros((A.shape[0], B.shape[1]))
    for i in range(A.shape[0]):
        for j in range(B.shape[1]):
            out[i, j] = A[i] @ B[:, j]
    return out


MATRIX_PRODUCT = Exercise(
    "matrix_product",
    "P1",
    matrix_product,
    lambda rng: [
        Case(numbers(rng, 2, 2) + 3.125, distinct(rng, 2, 2) / 4),
        Case(numbers(rng, 2, 3), numbers(rng, 3, 4)),
        Case(numbers(rng, 5, 2), numbers(rng, 2, 3)),
        Case(numbers(rng, 1, 4), numbers(rng, 4, 1), edge="one row and one column"),
    ],
    hints=[
        "Start with np.zeros, in the shape of the result: as many rows as A has, and as many "
        "columns as B has.",
        "Loop over every row number i and every column number j of the result. Which two vectors "
        "make the entry there?",
        "Row i of A is A[i], and column j of B is B[:, j]. Store their dot product at [i, j], and "
        "return the table after both loops have finished.",
    ],
)


@MATRIX_PRODUCT.mistake(
    "entry times entry",
    "You multiply each entry of A by the one in the same place in B, as * does. In a matrix "
    "product each entry comes from a whole row of A and a whole column of B.",
)
def entry_by_entry(A: Array, B: Array) -> Array:
    return A * B


@MATRIX_PRODUCT.mistake(
    "shape given as two arguments",
    "np.zeros takes the whole shape as one argument, so the two sizes need brackets of their own, "
    "as in np.zeros((2, 3)). Without them, the second size is taken for a dtype.",
)
def loose_shape(A: Array, B: Array) -> Array:
    return np.zeros(len(A), B.shape[1])


@MATRIX_PRODUCT.mistake(
    "rows with rows",
    "You pair each row of A with a row of B. B[j] is a row, and you want a column: every row, at "
    "position j.",
)
def rows_with_rows(A: Array, B: Array) -> Array:
    return np.array([[row @ B[j] for j in range(B.shape[1])] for row in A])


@MATRIX_PRODUCT.mistake(
    "returned inside the loop",
    "Only the start of your table is filled in. `return` ends the function at once, so it belongs "
    "after both loops, at the same depth as the first `for`.",
    columns=[1, None],
)
def returned_early(A: Array, B: Array, columns: int | None) -> Array:
    out = np.zeros((len(A), B.shape[1]))
    out[0, :columns] = (A @ B)[0, :columns]
    return out


@MATRIX_PRODUCT.mistake(
    "only the last product kept",
    "Each entry holds only the last of its products. If you have a third loop, it must add to "
    "the entry with +=, where = replaces it.",
)
def last_product(A: Array, B: Array) -> Array:
    return A[:, -1:] @ B[-1:]


def all_dot_products(A: Array, B: Array) -> Array:
    """The dot product of each row of A with each row of B."""
    return A @ B.T


ALL_DOT_PRODUCTS = Exercise(
    "all_dot_products",
    "P1",
    all_dot_products,
    lambda rng: [
        Case(numbers(rng, 2, 3), numbers(rng, 4, 3)),
        Case(numbers(rng, 3, 3), distinct(rng, 3, 3) / 4),
        Case(numbers(rng, 1, 2), numbers(rng, 5, 2), edge="a single row in A"),
    ],
    hints=[
        "A matrix product takes rows from the left and columns from the right. You have rows on "
        "both sides.",
        "(N, D) @ (?, ?) has to give (N, M). What shape must the second be, and what turns B's "
        "rows into columns?",
    ],
)


@ALL_DOT_PRODUCTS.mistake(
    "B not transposed",
    "A @ B pairs the rows of A with the columns of B, and its inner sizes, D and M, need not even "
    "match. The vectors that you want are in B's rows.",
)
def untransposed(A: Array, B: Array) -> Array:
    return A @ B


@ALL_DOT_PRODUCTS.mistake(
    "B reshaped",
    "The shapes fit, but reshape does not turn rows into columns. It deals the same entries out "
    "in the same order, so each column is a mixture of B's rows.",
)
def reshaped(A: Array, B: Array) -> Array:
    return A @ B.reshape(B.shape[::-1])


@ALL_DOT_PRODUCTS.mistake(
    "A transposed",
    "You transpose the left one, which pairs columns with columns. A's vectors are already where "
    "a matrix product wants them.",
)
def wrong_one(A: Array, B: Array) -> Array:
    return A.T @ B
