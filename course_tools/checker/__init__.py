"""Runs an answer to an exercise, and says what is wrong with it.

Begin at judging.py. It takes the expected results from keys.py, tries the answer with running.py,
and has diagnosis.py explain a failure. session.py and answers.py tie that to a running notebook.
sealing.py and encoding.py write an instructor's exercise down without its solution.
"""
