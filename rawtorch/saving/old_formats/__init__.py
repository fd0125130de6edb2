"""All that only format versions 1 and 2 need."""
