"""Counting things in a sentence."""


def counted(number: int, noun: str) -> str:
    """1 row; 2,000 rows"""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
