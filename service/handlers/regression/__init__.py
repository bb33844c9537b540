"""Regression, ANOVA and mixed models."""
