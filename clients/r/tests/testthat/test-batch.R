test_that("a batch adds columns and changes none", {
  needs_service()
  data <- data.frame(
    study = factor(c("b", "a", "c", "d")), day = as.Date("2020-01-01") + 0:3, stat = c(2.1, 1 / 3, 1, Inf), d = "text",
    N1 = c(20L, 30L, NA, 5L), n2 = c(NA, 60, 5, 5), row.names = letters[4:1]
  )
  data$notes <- list(1, NULL, "a", sum)
  expect_warning(
    result <- evidence_batch(data, "t_test", columns = c(t = "stat", d = NA), scale = 1),
    "2 of 4",
    class = "bayesevidence_failed_rows"
  )
  expect_identical(result[names(data)], data)
  expect_equal(result$log_bayes_factor, c(t_log_factor(2.1, 20, 19, 1), t_log_factor(1 / 3, 20, 88, 1), NA, NA))
  expect_match(result$problem[[4]], "stat")
})

test_that("a batch has limits for nulls, in every block", {
  needs_service()
  data <- data.frame(type = "binomial", successes = c(rep(0, ROWS_IN_A_REQUEST), 3), trials = 5)
  expect_equal(evidence_batch(data, hypotheses = ends)$bayes_factor, c(rep(1 / 6, ROWS_IN_A_REQUEST), Inf))
  reversed <- evidence_batch(tail(data, 1), hypotheses = ends, compare = c("never", "any"))
  expect_identical(reversed$log_bayes_factor, -Inf)
  expect_identical(evidence_batch(data[0, ], "binomial")$favors, character())
})

test_that("columns that could be misread are refused", {
  needs_service()
  expect_refused(evidence_batch(data.frame(t = Sys.Date(), n1 = 9), "t_test"), "`t`")
  expect_refused(evidence_batch(data.frame(t = 1, t = 2, n1 = 9, check.names = FALSE), "t_test"), "Two columns")
  expect_refused(evidence_batch(data.frame(t = 1, n1 = 9)), "`type`")
  expect_refused(evidence_batch(data.frame(t = 1, n1 = 9), "t_test", n2 = 9), "set = list\\(n2")
  expect_error(evidence_batch(mtcars, "t_test"), "In R, map a column", class = "bayesevidence_invalid")
})

test_that("an answer can be sent again, and a column named like a result is kept", {
  needs_service()
  first <- evidence_batch(data.frame(t = 1, n1 = 9, strength = "high"), "t_test")
  expect_identical(first[["strength (column 3)"]], "high")
  expect_identical(evidence_batch(first, "t_test"), first)
})
