# Seconds for a loop of one-sided t tests over a CSV file's rows. Usage: Rscript t_loop.R FILE
suppressMessages(library(BayesFactor))
rows <- read.csv(commandArgs(TRUE)[1])
seconds <- system.time(suppressMessages(
  for (i in seq_len(nrow(rows))) ttest.tstat(rows$t[i], rows$n1[i], rows$n2[i], nullInterval = c(0, Inf))
))[["elapsed"]]
cat(seconds, "\n")
