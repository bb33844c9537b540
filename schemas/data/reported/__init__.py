"""Results as a paper prints them."""
