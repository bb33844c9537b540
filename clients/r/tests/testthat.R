library(testthat)
library(bayesevidence)

test_check("bayesevidence")
