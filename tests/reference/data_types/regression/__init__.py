"""References for regression, ANOVA and mixed models."""
