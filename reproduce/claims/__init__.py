"""One small check for each published claim. Every module here is found and loaded by the report."""
