"""The integral of any smooth density of up to a few dozen parameters, by importance sampling on fixed Sobol points."""
