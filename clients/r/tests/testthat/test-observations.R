test_that("a transformation's column is sent as values, and a column left out as codes", {
  data <- data.frame(y = c(2, 3, 5, 7), g = factor(c("b", "a")), n = 10, name = c("Ann", "Ann", "Bo", "Bo"))
  sent <- as_summary("t_test", log(y) ~ g, data = data)
  expect_identical(sent$formula, "log(y) ~ g")
  expect_identical(lapply(sent$table, c), list(y = data$y, g = c("b", "a", "b", "a"), n = rep(1L, 4), name = c(1L, 1L, 2L, 2L)))
  expect_identical(sent, as_summary(log(y) ~ g, data = data, type = "t_test"))
  sent <- as_summary("two_proportions", cbind(y, n - y) ~ g, data = data)
  expect_identical(sent$formula, "cbind(y, `n - y`) ~ g")
  expect_identical(c(sent$table[["n - y"]]), c(8, 7, 5, 3))
  sent <- as_summary(log(mpg) ~ wt + I(wt^2) + sqrt(hp), data = mtcars[c("mpg", "wt", "hp")])
  expect_identical(sent$formula, "log(mpg) ~ wt + I(wt^2) + sqrt(hp)")
  expect_identical(lapply(sent$table, c), as.list(mtcars[c("mpg", "wt", "hp")]))
})

test_that("a t test from a formula matches the integral", {
  needs_service()
  t <- t.test(len ~ supp, ToothGrowth, var.equal = TRUE)$statistic[[1]]
  expect_equal(log_factor("t_test", len ~ supp, data = ToothGrowth[1:2], variances = "equal"), t_log_factor(t, 15, 58))
  wide <- data.frame(before = sleep$extra[1:10], after = sleep$extra[11:20])
  paired <- t_log_factor(t.test(wide$after - wide$before)$statistic[[1]], 10, 9)
  expect_equal(log_factor("t_test", extra ~ group | ID, data = sleep), paired)
  expect_equal(log_factor("t_test", Pair(after, before) ~ 1, data = wide), paired)
  expect_equal(log_factor("t_test", after - before ~ 1, data = wide), paired)
})

test_that("every type gives the result of its summary", {
  needs_service()
  same <- function(type, formula, data, ..., summary) {
    expect_equal(log_factor(type, formula, data = data[all.vars(formula)], ...), do.call(log_factor, c(type, summary)), label = type)
  }
  cars <- transform(mtcars, manual = am == 1, size = cut(disp, 3, c("small", "mid", "large"), ordered_result = TRUE))
  by_gearbox <- split(cars, cars$manual)
  same("mann_whitney", mpg ~ manual, cars, groups = c(TRUE, FALSE), alternative = "greater",
       summary = list(x = by_gearbox$`TRUE`$mpg, y = by_gearbox$`FALSE`$mpg, alternative = "greater"))
  same("mann_whitney", size ~ am, cars, groups = c(1, 0), alternative = "less",
       summary = list(x = by_gearbox$`TRUE`$size, y = by_gearbox$`FALSE`$size, alternative = "less"))
  same("signed_rank", extra ~ group | ID, sleep, summary = list(x = sleep$extra[1:10], y = sleep$extra[11:20]))
  same("correlation", ~ log(mpg) + qsec, cars, summary = list(r = cor(log(cars$mpg), cars$qsec), n = 32))
  partial <- cor(resid(lm(cbind(mpg, qsec) ~ wt + hp, cars)))[[2]]
  same("correlation", ~ mpg + qsec | wt + hp, cars, summary = list(r = partial, n = 32, controls = 2))
  same("kendall", ~ size + qsec, cars, summary = list(x = cars$size, y = cars$qsec))
  same("contingency", ~ am + size, cars, sampling = "rows", summary = list(table = unclass(table(cars$am, cars$size)), sampling = "rows"))
  same("binomial", ~ manual, cars, alternative = "less", summary = list(successes = 13, trials = 32, alternative = "less"))
  same("binomial", ~ manual, cars, success = FALSE, alternative = "less", summary = list(successes = 19, trials = 32, alternative = "less"))
  same("multinomial", ~ size, cars, expected = c(large = 0.2, small = 0.5, mid = 0.3),
       summary = list(counts = c(table(cars$size)), expected = c(0.5, 0.3, 0.2)))
  arms <- data.frame(arm = c("old", "new", "bold"), yes = c(30, 41, 52), n = 400)
  same("two_proportions", cbind(yes, n - yes) ~ arm, arms, groups = c("new", "old"), alternative = "greater",
       summary = list(treatment_successes = 41, treatment_trials = 400, control_successes = 30, control_trials = 400, alternative = "greater"))
  same("proportions", cbind(yes, n - yes) ~ arm, arms, summary = list(arms = data.frame(name = arms$arm, successes = arms$yes, trials = 400)))
})

test_that("a factor with no order is never ranked", {
  needs_service()
  data <- data.frame(rating = factor(c("low", "high", "mid", "low", "high", "high")), g = c(0, 1))
  expect_error(evidence("mann_whitney", rating ~ g, data = data), class = "bayesevidence_invalid")
  expect_error(evidence("kendall", ~ rating + g, data = data), class = "bayesevidence_invalid")
})

test_that("the service sees the values under a transformation", {
  needs_service()
  data <- data.frame(y = c(999, 3, 4, 6, 2, 9, 5, 8, 7, 4), x = c(1.2, 2.5, 2.9, 4.4, 1.7, 6.3, 3.1, 5.8, 5.2, 3.6))
  expect_equal(log_factor(log(y) ~ x, data = data, missing = 999), regression_log_factor(lm(log(y) ~ x, data[-1, ])))
  data$y[[1]] <- -1
  expect_error(evidence(log(y) ~ x, data = data), class = "bayesevidence_invalid")
  expect_error(evidence("correlation", ~ log(y) + x, data = data), class = "bayesevidence_invalid")
})

test_that("patterns match names as the service matches them", {
  names <- c("gene1", "gene.2", "Gene3", "geneX2", "rt (ms)", "a[1]")
  expect_identical(matching_names(names, "gene*"), c("gene1", "gene.2", "geneX2"))
  expect_identical(matching_names(names, c("gene.?", "rt (*)", "a[1]")), c("gene.2", "rt (ms)", "a[1]"))
  expect_identical(matching_names(names, "[!a-z]ene[0-9]"), "Gene3")
})

test_that("a batch takes outcomes and groups of rows", {
  needs_service()
  rows <- evidence_batch(mtcars[c("mpg", "qsec", "am", "vs")], "t_test", ~ am, outcomes = c("m*", "qsec"), by = "vs", variances = "equal")
  t <- t.test(qsec ~ am, mtcars[mtcars$vs == 1, ], var.equal = TRUE)$statistic[[1]]
  expect_identical(nrow(rows), 4L)
  expect_equal(rows$log_bayes_factor[rows$outcome == "qsec" & rows$vs == 1], t_log_factor(t, 3.5, 12))
  rows <- evidence_batch(mtcars[c("mpg", "qsec", "wt")], formula = ~ log(wt), outcomes = "*")
  expect_equal(rows$log_bayes_factor[[2]], regression_log_factor(lm(qsec ~ log(wt), mtcars)))
})

test_that("a batch gives a correlation matrix, with its chart", {
  needs_service()
  rows <- evidence_batch(airquality[1:3], "correlation", outcomes = "*")
  expect_identical(paste(rows$x, rows$y, rows$n), c("Ozone Solar.R 111", "Ozone Wind 116", "Solar.R Wind 146"))
  expect_equal(rows$log_bayes_factor[[2]], log_factor(cor.test(airquality$Ozone, airquality$Wind)))
  expect_match(readLines(save_chart(rows, tempfile(fileext = ".svg")), warn = FALSE), "<svg", all = FALSE)
})

test_that("a batch finds the results in a text", {
  needs_service()
  text <- c("A paired test showed a gain, t(19) = 2.5.", "Age was unrelated to it, r(38) = \u2212.12.")
  rows <- evidence_batch(text, "reported", find = TRUE, scale = 1)
  expect_equal(rows$log_bayes_factor, c(t_log_factor(2.5, 20, 19, 1), log_factor("correlation", r = -0.12, n = 40, scale = 1)))
  expect_identical(nrow(evidence_batch("Nothing is here.", find = TRUE)), 0L)
})
