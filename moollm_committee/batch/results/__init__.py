"""What a batch leaves in its folder: scores, figures, a spreadsheet and a report."""
