"""What `gpr detect` hands to the user: the page, the workbook and the CSV tables."""
