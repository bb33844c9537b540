"""Declaring, validating and serialising records. This package contains no statistics."""
