"""`course grade`: from what learners hand in to marks, a gradebook and feedback.

Begin at grading.py. entries.py lists what was handed in, and learners.py says whose it is. For each
learner, marks.py has planning.py choose the statements that each answer needs, and worker.py run
them in another process. reports.py, gradebook.py and feedback.py write the results.
"""
