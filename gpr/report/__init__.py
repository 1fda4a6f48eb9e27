"""One model of the report (`content`), and its writers: page, workbook, Word, DXF and CSV."""
