"""B-scans saved as images: where the plot lies, which palette it has, and whether it is a B-scan at all."""
