# The default t test behind HTTP, as an R user would serve it. Usage: Rscript plumber.R PORT
suppressMessages({
  library(plumber)
  library(BayesFactor)
})

evidence <- function(req) {
  data <- req$body$data
  list(log_bayes_factor = ttest.tstat(data$t, data$n1, data$n2)$bf)
}

pr() |>
  pr_post("/v1/evidence", evidence) |>
  pr_run(host = "127.0.0.1", port = as.integer(commandArgs(TRUE)[1]), docs = FALSE, quiet = TRUE)
