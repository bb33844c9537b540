"""Factorial designs under the priors of Rouder, Morey, Speckman and Province (2012): one g for each term."""
