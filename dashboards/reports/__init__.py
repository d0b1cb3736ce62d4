"""What is stored, as something to read or pass on: terminal text, HTML, a workbook and CSV."""
