test_that("numbers survive the trip to the service and back", {
  needs_service()
  x <- c(0.1 + 0.2, pi, 1 / 3, 1 + 2^-52, -1e-30 / 7)
  expect_identical(unlist(evidence("t_test", x = x)$data$x), x)
})

test_that("a lone value is a list only where the field is one", {
  expect_identical(to_json(as_summary("t_test", x = 1, y = 2:3, mu = c(a = 1))), '{"type":"t_test","x":[1],"y":[2,3],"mu":1}')
  expect_identical(to_json(hypothesis(terms = "a")), '{"terms":["a"]}')
  expect_identical(to_json(hypothesis(terms = character())), '{"terms":[]}')
  expect_identical(to_json(as_summary("anova_table", sums_of_squares = c(x = 1))$sums_of_squares), '{"x":1}')
})

test_that("names stay text", {
  needs_service()
  names <- c('a "b" \\ %s\u00e9', "NA")
  result <- evidence(binom.test(3, 5), hypotheses = setNames(list(prior_point(0.5), prior_uniform()), names))
  expect_identical(result$hypotheses$name, names)
})

test_that("an NA is not taken for an absent field", {
  expect_refused(evidence("t_test", t = 2, n1 = 20, n2 = NA), "data\\$n2")
})

test_that("nulls become their limits", {
  needs_service()
  huge <- evidence("binomial", successes = 5000, trials = 5000, prior = prior_uniform())$comparisons
  expect_identical(huge$bayes_factor, Inf)
  expect_equal(huge$log_bayes_factor, 5000 * log(2) - log(5001))
  pairs <- list(c("any", "never"), c("never", "any"), c("never", "always"))
  result <- evidence(binom.test(3, 5), hypotheses = ends, compare = pairs)
  expect_equal(result$hypotheses$log_marginal_likelihood, c(-Inf, -log(6), -Inf))
  expect_identical(result$comparisons$log_bayes_factor, c(Inf, -Inf, NaN))
  expect_identical(result$comparisons$posterior_odds, c(Inf, 0, NaN))
  expect_identical(is.nan(result$comparisons$bayes_factor), c(FALSE, FALSE, TRUE))
})

test_that("problems are errors that name the field", {
  needs_service()
  bad <- list(a = prior_point(0), b = prior_normal(sd = -1))
  error <- expect_error(evidence("t_test", t = 1, n1 = 5.5, hypotheses = bad), "data\\$n1", class = "bayesevidence_invalid")
  expect_setequal(error$errors$field, c("data$n1", "hypotheses[[2]]$prior$sd"))
  expect_equal(error$status, 422)
  expect_s3_class(error, "bayesevidence_error")
})
