"""What a visitor takes away: a report, tables and a snippet."""
