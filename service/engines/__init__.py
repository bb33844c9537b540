"""The mathematics of marginal likelihoods and posteriors. Nothing here imports a schema."""
