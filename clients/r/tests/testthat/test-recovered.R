test_that("Kendall's test gives its size back, unless it has ties", {
  set.seed(3)
  for (n in c(5, 30, 49, 50, 700)) {
    x <- rnorm(n)
    expect_equal(as_summary(cor.test(x, x + rnorm(n), method = "kendall"))$n, n)
  }
  tied <- cor.test(mtcars$carb, mtcars$hp, method = "kendall", exact = FALSE, alternative = "greater")
  expect_refused(as_summary(tied), "`n`")
  expect_refused(as_summary(cor.test(1:9, c(2:9, 1), method = "kendall"), n = 36), "9 pairs")
  needs_service()
  expect_equal(
    log_factor(tied, n = 32),
    log_factor("kendall", tau = tied$estimate[[1]], n = 32, alternative = "greater", prior = prior_cosine(3))
  )
  expect_equal(log_factor("kendall", x = ordered(mtcars$carb), y = mtcars$hp), log_factor("kendall", x = mtcars$carb, y = mtcars$hp))
})

test_that("a prop.test needs the trials that it had", {
  two <- prop.test(c(30, 18), c(100, 90), alternative = "greater")
  expect_equal(unlist(as_summary(two, n = c(100, 90))[-1], use.names = FALSE), c(30, 100, 18, 90))
  expect_refused(as_summary(two), "`n`")
  expect_refused(as_summary(two, n = c(200, 180)), "do not give")
  expect_refused(as_summary(prop.test(c(30, 18), c(100, 90), p = c(0.3, 0.2)), n = c(100, 90)), "own `p`")
  expect_equal(as_summary(prop.test(c(30, 18, 25), c(100, 90, 80)), n = c(100, 90, 80))$arms$successes, c(30, 18, 25))
  needs_service()
  expect_equal(log_factor(prop.test(30, 100, p = 0.2), n = 100), log_factor(binom.test(30, 100, p = 0.2)))
})

test_that("a poisson.test gives its counts back", {
  expect_refused(as_summary(poisson.test(c(0, 4), c(3, 5))), "two_rates")
  expect_refused(as_summary(poisson.test(c(4, 0), c(3, 5))), "two_rates")
  expect_refused(as_summary(poisson.test(c(6, 10), c(3, 5))), "two_rates")
  expect_refused(as_summary(poisson.test(c(6, 4), c(3, 5), r = 2)), "`null_value`")
  needs_service()
  for (r in c(1, 2.5)) {
    likelihood <- function(log_ratio) dbinom(11, 34, plogis(log_ratio + log(800 / 3011)))
    expected <- area(function(at) likelihood(at) * dnorm(at, log(r)), -9, 9) / likelihood(log(r))
    expect_equal(log_factor(poisson.test(c(11, 23), c(800, 3011)), null_value = r, units = "raw"), log(expected))
  }
  expect_equal(
    log_factor(poisson.test(14, 4.5, r = 2), prior = prior_gamma(2, 1)),
    log(dnbinom(14, 2, 1 / 5.5) / dpois(14, 9))
  )
})

test_that("a meta-analysis prints its heterogeneity", {
  needs_service()
  studies <- data.frame(label = c("a", "b", "c"), r = c(0.1, 0.5, 0.3), n = c(80, 90, 50))
  found <- evidence_posterior("meta_analysis", studies = studies, measure = "fisher_z")
  expect_equal(found$studies$estimate, atanh(studies$r))
  expect_output(print(found), "\n heterogeneity ")
})

test_that("ranks take vectors, with gaps or as ordered ratings", {
  ratings <- ordered(c("low", "mid", "high", "mid", NA, "high", "low", "low"), c("low", "mid", "high"))
  expect_refused(as_summary("mann_whitney", x = ratings, y = droplevels(ratings[1:2])), "same levels")
  expect_refused(as_summary("signed_rank", x = ratings), "score")
  needs_service()
  expect_equal(
    log_factor("mann_whitney", x = ratings[1:6], y = ratings[7:8]),
    log_factor("mann_whitney", x = c(0, 5, 9, 5, 9), y = c(0, 0))
  )
  # A lone positive difference has the chance pnorm(delta).
  expect_equal(log_factor("signed_rank", x = c(4, NA), y = c(1, 2), mu = 2, prior = prior_point(1)), log(2 * pnorm(1)))
})

test_that("Kendall's test of a variable of two values is refused, whatever the other", {
  for (other in list(mtcars$vs, mtcars$gear, mtcars$mpg, seq_len(32))) {
    expect_refused(as_summary(cor.test(mtcars$am, other, method = "kendall", exact = FALSE), n = 32), "heavy ties")
  }
})

test_that("a prop.test of two groups may be about their difference", {
  two <- prop.test(c(30, 18), c(100, 90))
  expect_equal(as_summary(two, n = c(100, 90), measure = "risk_difference")$measure, "risk_difference")
  expect_refused(as_summary(prop.test(30, 100), n = 100, measure = "risk_difference"), "two groups")
})
