"""`gpr view`: a page for processing, picking and slices, on the server and the viewer of `gpr.web`."""
