# Seconds for a robustness curve and for sequential looks, as loops. Usage: Rscript loops.R T1 T2 ...
suppressMessages(library(BayesFactor))
t <- as.numeric(commandArgs(TRUE))
seconds <- function(loop) median(replicate(5, system.time(suppressMessages(loop()))[["elapsed"]]))
curve <- seconds(function() for (scale in seq(0.05, 2, length.out = 400)) ttest.tstat(2.8, 40, 40, rscale = scale))
looks <- seconds(function() for (i in seq_along(t)) ttest.tstat(t[i], i + 4))
cat(sprintf('{"robustness": %f, "sequential": %f}\n', curve, looks))
