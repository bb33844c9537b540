x <- sleep$extra[1:10]
y <- sleep$extra[11:20]

test_that("t tests keep their sizes, mu and side", {
  needs_service()
  expect_equal(log_factor(t.test(c(x, NA), mu = 2)), t_log_factor((mean(x) - 2) / sd(x) * sqrt(10), 10, 9))
  expect_equal(log_factor(t.test(x, y, paired = TRUE), scale = 1), t_log_factor(mean(x - y) / sd(x - y) * sqrt(10), 10, 9, 1))
  two <- t.test(x[1:6], y, var.equal = TRUE, mu = -1)
  expect_equal(log_factor(two, n2 = 10), t_log_factor(two$statistic[[1]], 60 / 16, 14))
  less <- t.test(x, y, var.equal = TRUE, alternative = "less")
  expect_equal(log_factor(less, n1 = 10), log_factor("t_test", x = x, y = y, alternative = "less"))
  expect_equal(log_factor(less, n1 = 10, alternative = "two.sided"), t_log_factor(less$statistic[[1]], 5, 18))
})

test_that("correlations, counts and tables are read", {
  needs_service()
  expect_equal(
    log_factor(cor.test(c(x, NA), c(y, 1), alternative = "greater")),
    log_factor("correlation", x = x, y = y, alternative = "greater")
  )
  expect_equal(
    log_factor(binom.test(7, 10, 0.3, "greater"), prior = prior_uniform()),
    log(pbeta(0.3, 8, 4, lower.tail = FALSE) / 11 / 0.7 / dbinom(7, 10, 0.3))
  )
  expect_equal(
    log_factor(binom.test(7, 10), prior = prior_mixture(prior_point(0.5), prior_uniform())),
    log((1 + 1 / 11 / dbinom(7, 10, 0.5)) / 2)
  )
  counts <- as.table(rbind(c(3, 9), c(14, 5)))
  expect_equal(log_factor(counts, sampling = "rows"), log_factor(t(counts), sampling = "columns"))
  expect_identical(to_json(as_summary(counts, sampling = "rows")$table), "[[3,9],[14,5]]")
})

test_that("pooled tests and looks must agree on their side", {
  needs_service()
  greater <- list(binom.test(7, 10, alternative = "greater"), binom.test(8, 10, alternative = "greater"))
  expect_equal(log_factor("pooled", studies = greater), log_factor(binom.test(15, 20), alternative = "greater"))
  expect_refused(evidence_sequential(list(greater[[1]], binom.test(15, 20))), "`alternative`")
})

test_that("tests that no model covers are refused with a cure", {
  expect_refused(as_summary(t.test(x, y)), 'variances = "unequal"')
  expect_refused(as_summary(mcnemar.test(matrix(c(30, 4, 12, 20), 2))), "discordant")
  expect_refused(as_summary(t.test(x, y, var.equal = TRUE)), "`n1` and `n2`")
  expect_refused(as_summary(t.test(x, y, var.equal = TRUE), n1 = 10, n2 = 11), "add up")
  expect_refused(as_summary(t.test(x), n2 = 11), "`n2`")
  expect_refused(as_summary(cor.test(x, y, method = "spearman", exact = FALSE)), '"kendall"')
  expect_refused(as_summary(wilcox.test(x, y, exact = FALSE)), '"mann_whitney"')
  expect_refused(as_summary(wilcox.test(x, exact = FALSE)), '"signed_rank"')
  expect_refused(as_summary(chisq.test(HairEyeColor[, , 1] * 9)), "table of counts")
  expect_refused(as_summary(HairEyeColor, sampling = "joint"), "two dimensions")
  expect_refused(as_summary(HairEyeColor[, , 1]), "`sampling`")
  expect_refused(as_summary(table(mtcars$am, mtcars$vs, useNA = "always"), sampling = "joint"), "useNA")
  expect_refused(as_summary(mtcars), "data.frame")
})
