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
  expect_refused(as_summary(lm(mpg ~ wt + I(2 * wt), mtcars)), "aliased")
  expect_refused(as_summary(lm(cbind(mpg, hp) ~ wt, mtcars)), "several responses")
  expect_refused(as_summary(aov(breaks ~ wool / tension, warpbreaks)), "lower term")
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

test_that("strata give the result of the sums of squares that aov() prints", {
  needs_service()
  data <- mixed_design()
  fit <- aov(y ~ group * a * b + Error(id / (a * b)), data)
  printed <- unlist(lapply(summary(fit), function(stratum) stratum[[1]][["Sum Sq"]]), use.names = FALSE)
  lines <- c(
    "group", "subject", "a", "group:a", "subject:a", "b", "group:b", "subject:b", "a:b", "group:a:b", "subject:a:b"
  )
  table <- as_summary(
    "anova_table",
    subjects = 8, sums_of_squares = setNames(printed, lines),
    factors = data.frame(name = c("group", "a", "b"), levels = c(2, 2, 3), within = c(FALSE, TRUE, TRUE))
  )
  expect_equal(log_factor(fit), log_factor(table))
  pooled <- log_factor(table, random_slopes = FALSE)
  expect_equal(log_factor(aov(y ~ group * a * b + Error(id), data)), pooled)
  expect_equal(log_factor(fit, random_slopes = FALSE), pooled)
  expect_equal(log_factor(aov(extra ~ group + Error(ID), sleep)), log_factor(aov(extra ~ group + Error(ID / group), sleep)))
})

test_that("strata become random terms", {
  data <- mixed_design()
  sent <- function(formula, rows = data) {
    environment(formula) <- environment()
    as_summary(suppressWarnings(aov(formula, rows)))$formula
  }
  expect_identical(sent(y ~ a * b + Error(id / (a * b)), data[-1, ]), "y ~ a + b + a:b + (1 + a + b | id)")
  expect_identical(sent(y ~ a + Error(id / a)), "y ~ a + (1 + a | id)")
  expect_identical(sent(y ~ group + a + Error(id / group)), "y ~ group + a + (1 | id)")
  expect_identical(sent(yield ~ N + P + Error(block), npk), "yield ~ N + P + (1 | block)")
  expect_refused(sent(y ~ a + Error(id * a)), "strata")
  expect_refused(sent(y ~ a + Error(id), transform(data, id = as.integer(id))), "`id` is numeric")
  fit <- aov(y ~ a * b + Error(id), data)
  data$y <- rev(data$y)
  expect_refused(as_summary(fit), "changed")
})

test_that("a formula sends its frame, with R's roles", {
  sent <- as_summary(log(mpg) ~ factor(am) + cyl + I(wt + 1) + (1 | gear / carb), data = mtcars)
  expect_identical(sent$formula, "log(mpg) ~ `factor(am)` + cyl + `I(wt+1)` + (1 | gear) + (1 | gear:carb)")
  expect_identical(c(sent$factors), c("factor(am)", "gear", "carb"))
  expect_identical(c(sent$covariates), "I(wt+1)")
  expect_equal(c(sent$table$mpg), mtcars$mpg)
  expect_equal(c(sent$table[["I(wt+1)"]]), mtcars$wt + 1)
  expect_refused(as_summary(mpg ~ poly(wt, 2), data = mtcars), "several columns")
  expect_refused(as_summary(mpg ~ wt + wt:hp, data = mtcars), "lower term")
  expect_refused(as_summary(mpg ~ 0 + wt, data = mtcars), "intercept")
  expect_refused(as_summary(mpg ~ wt + offset(hp), data = mtcars), "offset")
  expect_refused(as_summary(mpg ~ wt, data = mtcars, weights = 1), "weights")
  expect_refused(as_summary(mpg ~ weight, data = mtcars), "weight")
  expect_refused(as_summary(y ~ a, data = data.frame(y = 1:4, a = c("EU", "NA"))), "reads as missing")

  needs_service()
  result <- evidence(Ozone ~ log(Wind), data = airquality)
  expect_equal(result$comparisons$log_bayes_factor, regression_log_factor(lm(Ozone ~ log(Wind), airquality)))
  expect_equal(result$data$dropped, 37)
  expect_equal(
    log_factor(mpg ~ wt + hp, data = mtcars, keep = "wt"),
    regression_log_factor(lm(mpg ~ wt + hp, mtcars)) - regression_log_factor(lm(mpg ~ wt, mtcars))
  )
})

test_that("an lmer() fit is its formula and its rows", {
  skip_if_not_installed("lme4")
  study <- lme4::sleepstudy
  formula <- Reaction ~ Days + (Days | Subject)
  expect_identical(as_summary(lme4::lmer(formula, study)), as_summary(formula, data = study, family = gaussian, covariates = "Days"))
  apart <- as_summary(lme4::lmer(Reaction ~ Days + (Days || Subject), study))
  expect_identical(apart$formula, "Reaction ~ Days + (1 | Subject) + (0 + Days | Subject)")
  expect_refused(as_summary(lme4::lmer(Reaction ~ Days + (1 | Subject), study, weights = Days + 1)), "weights")
  expect_refused(as_summary(lme4::lmer(Reaction ~ Days + (1 | Subject), study, offset = Days)), "offset")
})

test_that("the two orders of two levels average to no order", {
  needs_service()
  rising <- function(...) hypothesis(terms = "supp", constraints = list(term = "supp", increasing = c(...)))
  hypotheses <- list(any = "supp", up = rising("VC", "OJ"), down = rising("OJ", "VC"))
  found <- evidence(len ~ supp, data = ToothGrowth, hypotheses = hypotheses)$comparisons
  expect_lte(abs(log(mean(found$bayes_factor))), max(found$numerical_error))
  expect_gt(found$bayes_factor[[1]], 1.8)
})

test_that("a linear model's posterior has its slopes and contrasts", {
  needs_service()
  fit <- lm(eruptions ~ waiting, faithful)
  slope <- evidence_posterior(fit)
  # With 272 rows and a strong slope, the prior shrinks it by well under 1%.
  expect_equal(as.data.frame(slope)$mean, coef(fit)[[2]], tolerance = 0.01)
  expect_output(print(slope), "waiting +\\(slope\\)")
  contrast <- list(name = "ends", term = "tension", weights = c(L = 1, H = -1))
  found <- evidence_posterior(breaks ~ wool + tension, data = warpbreaks, terms = "tension", contrasts = contrast)
  expect_identical(found$effects$level, c("L", "M", "H"))
  expect_equal(found$contrasts$mean, found$effects$mean[[1]] - found$effects$mean[[3]])
  pdf(NULL)
  on.exit(dev.off())
  expect_identical(plot(found), found)
})
