test_that("columns left out are sent as codes, in the rows of the fit", {
  data <- data.frame(y = c(1, NA, 4, 2, 7, 5), a = c("u", "v"), name = c("Ann", "Ann", "Bo", "Bo", NA, "Ann"), row = 1:6)
  expect_identical(names(as_summary(y ~ a, data = data)$table), c("y", "a", "name"))
  expect_identical(c(as_summary(y ~ a, data = data)$table$name), c(1L, 1L, 2L, 2L, NA, 1L))
  fit <- lm(y ~ a + row, data)
  expect_identical(c(as_summary(fit)$table$name), c(1L, 2L, 2L, NA, 1L))
  data$y <- rev(data$y)
  expect_null(as_summary(fit)$table$name)
})

test_that("a factor's levels keep their order, and NA may be one", {
  data <- data.frame(y = c(1, 3, 2, 5, 9, 7), a = factor(c("EU", "NA", "AS"), c("NA", "unused", "EU", "AS")))
  expect_identical(c(as_summary(y ~ a, data = data)$levels$a), c("NA", "EU", "AS"))
  needs_service()
  expect_identical(evidence_posterior(y ~ a, data = data)$effects$level, c("NA", "EU", "AS"))
})

test_that("declared missing values are never data", {
  skip_if_not_installed("haven")
  y <- haven::labelled_spss(c(1, 3, 999, 5, 9, 7, 2, 4), na_values = 999)
  data <- data.frame(y = y, x = rev(y), a = c("u", "v"))
  sent <- as_summary(exp(y) ~ x + a, data = data)$table
  expect_identical(c(which(is.na(sent[[1]])), which(is.na(sent$x))), c(3L, 6L))
  needs_service()
  expect_equal(log_factor("t_test", x = y), log_factor("t_test", x = c(1, 3, 5, 9, 7, 2, 4)))
  expect_refused(evidence("t_test", t = 2, n1 = y[3]), "NA")
  rows <- evidence_batch(data.frame(t = 2, n1 = 20, n2 = y[3]), "t_test")
  expect_equal(rows$log_bayes_factor, t_log_factor(2, 20, 19))
})

test_that("a formula leaves the role of a few numbers to the user", {
  needs_service()
  expect_error(evidence(Wind ~ Month, data = airquality), "levels or amounts", class = "bayesevidence_invalid")
  cars <- mtcars[c("mpg", "gear")]
  expect_equal(log_factor(mpg ~ gear, data = cars, covariates = "gear"), regression_log_factor(lm(mpg ~ gear, cars)))
  expect_identical(c(as_summary(mpg ~ gear, data = cars, factors = "gear")$factors), "gear")
})

test_that("only the effect sizes of an escalc() frame are sent", {
  needs_service()
  studies <- data.frame(author = c("a", "b", "c"), n = 40, yi = c(0.2, -0.1, 0.5), vi = c(0.02, 0.03, 0.05))
  expected <- log_factor("meta_analysis", measure = "smd", studies = studies[c("yi", "vi")])
  expect_equal(log_factor("meta_analysis", measure = "smd", studies = studies), expected)
  names(studies)[3:4] <- c("g", "v")
  renamed <- structure(studies, yi.names = "g", vi.names = "v", class = c("escalc", "data.frame"))
  expect_equal(log_factor("meta_analysis", measure = "smd", studies = renamed), expected)
})

test_that("a table's totals are a doubt, which can be confirmed", {
  needs_service()
  counts <- addmargins(HairEyeColor[, , 1], 2)
  expect_identical(codes_of(evidence(counts, sampling = "joint")), "total_row")
  expect_identical(evidence(counts, sampling = "joint", confirm = "total_row")$confirmed, "total_row")
})

test_that("the matched factor of a term is printed first", {
  needs_service()
  result <- evidence(aov(breaks ~ wool * tension, warpbreaks), variances = "equal")
  expect_output(print(result), "term +matched_bayes_factor +inclusion_bayes_factor")
  logs <- setNames(result$comparisons$log_bayes_factor, result$comparisons$numerator)
  expect_equal(result$inclusion$matched_bayes_factor[[3]], exp(logs[[4]] - logs[["wool + tension"]]))
})
