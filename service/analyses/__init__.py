"""The analyses, each written once for every handler."""
