"""Batches: a Bayes factor for each row of a table, or for each outcome and term of a linear model."""
