"""Marginal likelihoods and posteriors, for any likelihood under any prior."""
