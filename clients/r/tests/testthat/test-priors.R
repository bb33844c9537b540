test_that("nothing that R attaches is masked", {
  attached <- unlist(lapply(c("base", "stats", "utils", "graphics", "grDevices", "methods"), getNamespaceExports))
  expect_length(intersect(getNamespaceExports("bayesevidence"), attached), 0)
})

test_that("every family means what R's density means", {
  needs_service()
  cases <- list(
    list(prior_uniform(0.2, 0.9), function(p) p^0, 0.2, 0.9),
    list(prior_normal(0.4, 0.2, lower = 0.3, upper = Inf), function(p) dnorm(p, 0.4, 0.2), 0.3, 1),
    list(prior_cauchy(0.4, 0.2, upper = 0.8), function(p) dcauchy(p, 0.4, 0.2), 0, 0.8),
    list(prior_logistic(0.4, 0.2), function(p) dlogis(p, 0.4, 0.2), 0, 1),
    list(prior_student_t(0.4, 0.2, 3), function(p) dt((p - 0.4) / 0.2, 3), 0, 1),
    list(prior_beta(2, 5), function(p) dbeta(p, 2, 5), 0, 1),
    list(prior_gamma(2, 5), function(p) dgamma(p, 2, 5), 0, 1),
    list(prior_inverse_gamma(2, 0.5), function(p) dgamma(1 / p, 2, 0.5) / p^2, 0, 1),
    list(prior_logit_normal(0.4, 0.7), function(p) dnorm(qlogis(p), qlogis(0.4), 0.7) / p / (1 - p), 0, 1),
    list(prior_logit_logistic(0.4, 0.5), function(p) dlogis(qlogis(p), qlogis(0.4), 0.5) / p / (1 - p), 0, 1)
  )
  expected <- vapply(cases, function(case) {
    area(function(p) case[[2]](p) * dbinom(7, 10, p), case[[3]], case[[4]]) / area(case[[2]], case[[3]], case[[4]])
  }, 0)
  priors <- c(lapply(cases, `[[`, 1), list(
    prior_mixture(prior_point(0.5), prior_uniform(), weights = c(1, 3)),
    hypothesis(prior_beta(1, 1, lower = 0.25, upper = 0.75, outside = TRUE), prior_weight = 9)
  ))
  result <- evidence(binom.test(7, 10), hypotheses = setNames(priors, letters[1:12]))$hypotheses
  tails <- 2 / 11 * (1 - diff(pbeta(c(0.25, 0.75), 8, 4)))
  expect_equal(result$marginal_likelihood, c(expected, dbinom(7, 10, 0.5) / 4 + 3 / 44, tails))
  expect_equal(result$prior_probability[[12]], 9 / 20)
})

test_that("priors print, and hypotheses need names", {
  expect_output(print(prior_normal(0.3, 0.1, lower = 0)), "normal(mean = 0.3, sd = 0.1, lower = 0)", fixed = TRUE)
  expect_refused(evidence(binom.test(1, 2), hypotheses = unname(ends)), "named list")
  expect_refused(evidence(binom.test(1, 2), hypotheses = prior_point(0)), "named list")
})
