"""Meta-analysis with moderators, clusters and publication bias."""
