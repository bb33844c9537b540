"""Likelihoods of one parameter, with any nuisance parameters integrated out."""
