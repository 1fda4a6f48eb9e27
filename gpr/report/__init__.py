"""What `gpr detect` hands to the user: tables and the page."""
