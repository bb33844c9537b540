flat <- list(fair = prior_point(0.5), any = prior_uniform())
flat_log_factor <- function(successes, trials) -log(trials + 1) - dbinom(successes, trials, 0.5, log = TRUE)

test_that("a posterior is the conjugate one", {
  needs_service()
  result <- evidence_posterior(binom.test(3, 5), hypotheses = ends, level = 0.9, at = 0)
  table <- as.data.frame(result)
  expect_equal(table$mean, c(NA, 4 / 7, NA), tolerance = 1e-6)
  expect_equal(c(table$lower[[2]], table$upper[[2]]), qbeta(c(0.05, 0.95), 4, 3), tolerance = 1e-6)
  expect_equal(result$curves$posterior, dbeta(result$curves$x, 4, 3))
  expect_identical(result$at$log_evidence_ratio, -Inf)
  later <- evidence_posterior(binom.test(3, 5), hypotheses = flat, given = binom.test(1, 5))
  expect_equal(later$posteriors$sd[[2]], sqrt(35 / 144 / 13), tolerance = 1e-6)
})

test_that("predictions tell a ruled-out outcome from an underflow", {
  needs_service()
  result <- evidence_predictions("binomial", trials = 4, hypotheses = flat, observed = 1)
  expect_equal(as.data.frame(result)$value, c(dbinom(0:4, 4, 0.5), rep(0.2, 5)))
  expect_equal(result$observed$bayes_factor, c(0.8, 0.8))
  far <- evidence_predictions("binomial", trials = 5000, outcomes = 4999, hypotheses = c(flat[1], ends[1]))
  expect_identical(far$predictions$log_bayes_factor, c(-Inf, -Inf))
  both <- evidence_predictions("binomial", trials = 2, hypotheses = ends[-2])
  expect_identical(both$predictions$log_bayes_factor[1:3], c(-Inf, NaN, Inf))
})

test_that("robustness follows the scale", {
  needs_service()
  result <- evidence_robustness("t_test", t = 2.3, n1 = 20, vary = 0.4)
  expect_equal(as.data.frame(result)$log_bayes_factor, t_log_factor(2.3, 20, 19, 0.4))
  vary <- list(hypothesis = "fair", field = "value", values = c(0, 0.5))
  moved <- evidence_robustness(binom.test(3, 5), hypotheses = flat, vary = vary)
  expect_equal(moved$curve$log_bayes_factor, c(Inf, flat_log_factor(3, 5)))
  vary <- list(field = "upper", values = c(0.5, 1))
  expect_identical(evidence_robustness(binom.test(3, 5), hypotheses = ends, vary = vary)$curve$bayes_factor, c(Inf, Inf))
})

test_that("looks come from a data frame or a list", {
  needs_service()
  looks <- data.frame(successes = c(7, 16, 25), trials = c(10, 20, 30))
  result <- evidence_sequential(looks, type = "binomial", hypotheses = flat)
  expect_equal(as.data.frame(result)$log_bayes_factor, flat_log_factor(looks$successes, looks$trials))
  expect_equal(result$first_crossing$look, which(flat_log_factor(looks$successes, looks$trials) >= log(10))[[1]])
  tests <- list(binom.test(0, 1), binom.test(1, 2))
  logs <- function(...) evidence_sequential(tests, ...)$looks$log_bayes_factor
  expect_equal(logs(hypotheses = ends), c(-log(2), Inf))
  expect_equal(logs(hypotheses = ends[2:1]), c(log(2), -Inf))
  expect_identical(logs(hypotheses = ends, compare = c("always", "never")), c(-Inf, NaN))
})

test_that("a design sums the chances of compelling outcomes", {
  needs_service()
  result <- evidence_design("binomial", trials = 30, hypotheses = flat, truths = list(bent = prior_point(0.8)))
  expect_equal(as.data.frame(result)$for_numerator, sum(dbinom(0:30, 30, 0.8)[flat_log_factor(0:30, 30) >= log(10)]))
})

test_that("every result prints, plots, reports and saves its chart", {
  needs_service()
  results <- list(
    "as probable" = evidence(aov(breaks ~ wool * tension, warpbreaks)),
    "heterogeneity" = evidence("meta_analysis", measure = "smd", studies = data.frame(estimate = 0.4, se = 0.2)),
    "has a median" = evidence_posterior(binom.test(3, 5), hypotheses = ends),
    "If the value of t is 2" = evidence_predictions("t_test", n1 = 20, observed = 2),
    "As the prior's scale runs" = evidence_robustness("one_way_anova", f = 4.85, df1 = 2, df2 = 27),
    "Look 1" = evidence_sequential(list(binom.test(3, 5)), hypotheses = ends),
    "With 30 trials" = evidence_design("binomial", trials = 30)
  )
  file <- tempfile(fileext = ".svg")
  for (words in names(results)) {
    expect_output(print(results[[words]]), words)
    expect_match(evidence_report(results[[words]]), results[[words]]$summary, fixed = TRUE)
    drawing <- tempfile()
    pdf(drawing, compress = FALSE)
    expect_silent(plot(results[[words]], xlab = "Mine"))
    dev.off()
    expect_true(any(grepl("(Mine)", readLines(drawing, warn = FALSE), fixed = TRUE, useBytes = TRUE)))
    expect_match(readChar(save_chart(results[[words]], file), 200), "<svg")
  }
  expect_identical(readBin(save_chart(results[[1]], tempfile(fileext = ".png")), "raw", 4)[2:4], charToRaw("PNG"))
  expect_refused(save_chart(results[[1]], "chart.pdf"), "`file`")
})

test_that("a design stops at its looks", {
  needs_service()
  fixed <- evidence_design("binomial", trials = 20)
  found <- evidence_design("binomial", trials = 40, looks = c(20, 40))
  expect_equal(found$by_look$for_numerator[found$by_look$size == 20], fixed$outcomes$for_numerator, tolerance = 2e-3)
  expect_equal(found$outcomes$expected_size, 20 + 20 * fixed$outcomes$inconclusive, tolerance = 2e-3)
  expect_output(print(found), "stops for H1")
})

test_that("arms have their rates, lifts and chances", {
  needs_service()
  found <- evidence_posterior(prop.test(c(3000, 3300, 4500), rep(30000, 3)), n = c(a = 30000, b = 30000, c = 30000))
  expect_equal(as.data.frame(found)$lift, c(0, 0.1, 0.5), tolerance = 0.01)
  expect_output(print(found), "P(best)", fixed = TRUE)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_identical(plot(found), found)
})
