"""Reports to look at: one HTML page that works offline, and a table for Jupyter."""
