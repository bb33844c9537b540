"""Prior distributions: log densities, truncation and tail bounds."""
