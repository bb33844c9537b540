"""From a table and a formula to data: roles, levels, missing values and wide tables."""
