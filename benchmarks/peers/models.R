# Times anovaBF and regressionBF, and prints the times as JSON with the summaries of the same data.
suppressMessages(library(BayesFactor))
options(BFprogress = FALSE)
set.seed(1)

d <- expand.grid(a = factor(1:2), b = factor(1:2), id = factor(1:100))
d$y <- rnorm(400, as.integer(d$a) * 0.3) + rnorm(100)[d$id]
lines <- anova(lm(terms(y ~ a * b + id + id:a + id:b, keep.order = TRUE), d))
squares <- setNames(as.list(lines[["Sum Sq"]]), c("a", "b", "a:b", "subject", "subject:a", "subject:b", "residual"))
within <- list(
  seconds = system.time(anovaBF(y ~ a * b + id, d, whichRandom = "id"))[["elapsed"]],
  data = list(type = "anova_table", subjects = 100, factors = data.frame(name = c("a", "b"), levels = 2, within = TRUE), sums_of_squares = squares)
)

sample <- data.frame(matrix(rnorm(2000), 200))
sample$y <- sample$X1 / 2 + sample$X2 / 4 + rnorm(200)
subsets <- list(
  seconds = system.time(regressionBF(y ~ ., sample))[["elapsed"]],
  data = list(type = "regression_matrix", n = 200, variables = names(sample), outcome = "y", correlations = cor(sample))
)
cat(jsonlite::toJSON(list(within = within, subsets = subsets), auto_unbox = TRUE, digits = I(17)), "\n")
