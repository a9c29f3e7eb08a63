"""A class survey to fill in: a row for each student, a column for each song."""

TEMPLATE = """\
listener,Song A,Song B,Song C,Song D,Song E,Song F
Student 1,5,4,,1,2,
Student 2,4,,5,2,,1
Student 3,,5,4,,1,2
Student 4,1,2,,5,4,5
Student 5,2,,1,4,5,4
"""
