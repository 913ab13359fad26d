"""What the cells of one column hold: amounts, dates or categories."""
