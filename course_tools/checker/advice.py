"""What a teacher would say about the errors that beginners meet most often."""

import re

import numpy as np

# The first pattern that is found in the error's last line gives the advice.
ADVICE = {
    "NameError|UnboundLocalError": (
        "That name has not been given a value yet. Check its spelling and its capitals against "
        "the `def` line, or work it out on an earlier line."
    ),
    "'NoneType'": (
        "Something on that line is None. Is it an argument that may be None, which needs a case of "
        "its own? Or is it the result of a function that has no `return`, or that works in place?"
    ),
    "truth value of an array": (
        "`if`, `and`, `or` and Python's own `max` need a single yes or no, and comparing an array "
        "gives one for each entry. To choose entry by entry, use np.where. To ask about the whole "
        "array, first make one number of it, as .max() does."
    ),
    "cannot be interpreted as an integer|only integer scalar arrays": (
        "A size or an axis has to be one whole number: / gives a fraction, and // does not. Note "
        "that np.max(p, q) takes q as an axis. The larger of p and q is np.maximum(p, q)."
    ),
    "AxisError": (
        "The array has no such axis: they are counted from 0. Note that np.max(p, q) takes q as "
        "an axis. The larger of p and q is np.maximum(p, q)."
    ),
    "'bytes' object|byte indices|operand.*'bytes'": (
        "Bytes are not an array yet. np.frombuffer makes one from them."
    ),
    "'list' object|list indices|list assignment|operand.*'list'|multiply sequence": (
        "A Python list is being used as an array. np.array makes an array from a list, and "
        "np.zeros(shape) makes one to fill in."
    ),
    "axes don't match array": (
        "transpose needs every axis listed once, including axis 0, which counts the examples."
    ),
    "cannot reshape": (
        "reshape keeps every number, so the new sizes must multiply to the array's size. Print "
        "both: is it the shape that is wrong, or how many numbers there are?"
    ),
    "buffer size must be|buffer is smaller": (
        "The bytes do not fit the type or the count. The digit in a type such as >u4 is how many "
        "bytes each number takes, and uint8 takes one."
    ),
    "mismatch in its core dimension|not aligned": (
        "In A @ B, a row of A must be as long as a column of B. Print both shapes. If a size is "
        "not in the input below, a name from elsewhere in the notebook has crept in."
    ),
    "could not be broadcast": (
        "numpy lines shapes up from the right, and each pair of sizes must be equal, or one of "
        "them 1. Print the shapes, and take any size that you need from the arguments."
    ),
    "operand.*(method|function)'|(method|function)' object": (
        "A function has been named but not called. It needs its brackets, as in x.std()."
    ),
    "object is not callable": (
        "Round brackets straight after a value try to call it. A product needs its *, indexing "
        "takes square brackets, and .T and .shape take none."
    ),
    r"operand.*'dict'|dtype\('<U": (
        "Arithmetic needs the arrays inside a dictionary, as in params[name]. Looping over a "
        "dictionary, or unpacking it, gives only their names."
    ),
    "not 'Value'": "A plain number is needed here, and a Value is a node. Its number is in .data.",
    "low >= high": (
        "rng.integers takes a second number as the upper limit. To say how many, write size=."
    ),
}


def advice(error: BaseException) -> str:
    """A sentence or two about the error, or "" if it is not a usual one."""
    if isinstance(error, NameError) and error.name in np.__all__:
        return f"If you mean numpy's {error.name}, write np.{error.name}."
    line = f"{type(error).__name__}: {error}"
    return next((words for pattern, words in ADVICE.items() if re.search(pattern, line)), "")
