test_that("regressions match the integral", {
  needs_service()
  fit <- lm(Ozone ~ poly(Wind, 2) + Solar.R, airquality, na.action = na.exclude)
  expect_equal(log_factor(fit), regression_log_factor(fit))
  full <- lm(mpg ~ wt + log(hp), mtcars)
  small <- lm(mpg ~ wt, mtcars)
  expect_equal(log_factor(full, null_model = small), regression_log_factor(full) - regression_log_factor(small))
  expect_equal(log_factor(full, null_model = lm(mpg ~ 1, mtcars)), regression_log_factor(full))
  expect_equal(log_factor(full, subsets = TRUE)[c(1, 3)], c(regression_log_factor(small), regression_log_factor(full)))
})

test_that("fits that no model covers are refused with a cure", {
  expect_refused(as_summary(lm(mpg ~ wt, mtcars, weights = hp)), "weights")
  expect_refused(as_summary(lm(mpg ~ wt, mtcars, offset = hp)), "offset")
  expect_refused(as_summary(lm(mpg ~ wt + offset(hp), mtcars)), "offset")
  expect_refused(as_summary(lm(mpg ~ wt - 1, mtcars)), "intercept")
  expect_refused(as_summary(lm(mpg ~ 1, mtcars)), "no predictors")
  expect_refused(as_summary(lm(mpg ~ wt + I(2 * wt), mtcars)), "aliased")
  expect_refused(as_summary(glm(am ~ wt, binomial, mtcars)), "glm")
  expect_refused(as_summary(lm(cbind(mpg, hp) ~ wt, mtcars)), "several responses")
  expect_refused(as_summary(lm(mpg ~ wt + factor(cyl), mtcars)), "factor among")
  expect_refused(as_summary(aov(mpg ~ wt + factor(cyl), mtcars)), "covariates")
  expect_refused(as_summary(aov(mpg ~ cyl, mtcars)), "factor\\(\\)")
  expect_refused(as_summary(aov(breaks ~ wool / tension, warpbreaks)), "lower term")
  expect_refused(as_summary(aov(mpg ~ factor(cyl) + factor(gear), mtcars)), "empty")
  expect_refused(as_summary(lm(breaks ~ C(tension, contr.poly, 1), warpbreaks)), "contrasts")
  expect_refused(as_summary(lm(mpg ~ wt * hp, mtcars), subsets = TRUE), "one variable")
  expect_refused(as_summary(lm(mpg ~ wt + hp, mtcars), null_model = lm(mpg ~ qsec, mtcars)), "not nested")
  expect_refused(as_summary(lm(Temp ~ Wind + Ozone, airquality), null_model = lm(Temp ~ Wind, airquality)), "rows")
})

test_that("a between-subjects fit becomes its cells", {
  needs_service()
  fit <- aov(weight ~ group, PlantGrowth)
  expect_equal(log_factor(fit), log_factor("one_way_anova", f = anova(fit)$F[[1]], df1 = 2, df2 = 27))
  data <- data.frame(y = sleep$extra, "the drug" = sleep$group, check.names = FALSE)
  data$y[1:9] <- NA
  t <- t.test(y ~ `the drug`, data, var.equal = TRUE)$statistic[[1]]
  expect_equal(log_factor(lm(y ~ `the drug`, data)), t_log_factor(t, 10 / 11, 9))
})

test_that("a formula without interactions weighs no model with one", {
  needs_service()
  full <- evidence(aov(breaks ~ wool * tension, warpbreaks))$comparisons
  additive <- evidence(aov(breaks ~ wool + tension, warpbreaks))$comparisons
  expect_identical(additive$numerator, c("wool", "tension", "wool + tension"))
  expect_equal(additive$log_bayes_factor, full$log_bayes_factor[1:3])
  mixed <- evidence(aov(y ~ group + a * b + Error(id / (a * b)), mixed_design()))
  expect_identical(mixed$inclusion$term, c("group", "a", "b", "a:b"))
})

test_that("strata give the sums of squares that aov() prints", {
  data <- mixed_design()
  fit <- aov(y ~ group * a * b + Error(id / (a * b)), data)
  printed <- unlist(lapply(summary(fit), function(stratum) stratum[[1]][["Sum Sq"]]), use.names = FALSE)
  lines <- c(
    "group", "subject", "a", "group:a", "subject:a", "b", "group:b", "subject:b", "a:b", "group:a:b", "subject:a:b"
  )
  summary <- as_summary(fit)
  expect_equal(unlist(summary$sums_of_squares)[lines], setNames(printed, lines))
  expect_identical(summary$factors$within, c(FALSE, TRUE, TRUE))
  expect_equal(summary$subjects, 8)

  needs_service()
  pooled <- aov(y ~ group * a * b + Error(id), data)
  expect_equal(log_factor(pooled), log_factor(fit, random_slopes = FALSE))
  expect_gt(max(abs(log_factor(pooled) - log_factor(fit))), 0.01)
  expect_equal(log_factor(aov(extra ~ group + Error(ID), sleep)), log_factor(aov(extra ~ group + Error(ID / group), sleep)))
})

test_that("designs with strata are refused unless complete and balanced", {
  data <- mixed_design()
  convert <- function(formula, rows = data) {
    environment(formula) <- environment()
    as_summary(suppressWarnings(aov(formula, rows)))
  }
  full <- y ~ group * a * b + Error(id / (a * b))
  expect_refused(convert(full, data[-1, ]), "complete subjects")
  expect_refused(convert(full, transform(data, y = replace(y, 1, NA))), "complete subjects")
  expect_refused(convert(full, data[data$id != 1, ]), "balanced")
  expect_equal(convert(full, transform(data, y = replace(y, id %in% c(1, 8), NA)))$subjects, 6)
  expect_refused(convert(y ~ a + Error(id / a)), "aggregate")
  expect_refused(convert(y ~ a * b + Error(id / a)), "strata")
  expect_refused(convert(y ~ a + Error(id / (a * b))), "strata")
  expect_refused(convert(full, transform(data, id = as.integer(id))), "`id` is numeric")
  expect_refused(as_summary(aov(yield ~ N * P * K + Error(block), npk)), "lack")
  fit <- aov(y ~ a * b + Error(id), data)
  data$y <- rev(data$y)
  expect_refused(as_summary(fit), "changed")
})
