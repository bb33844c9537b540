"""Reading the studies of a meta-analysis: their file, their moderators and their clusters."""
