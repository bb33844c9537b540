sent <- function(summary, name) as.vector(unclass(summary$table[[name]]))

test_that("a family is a name, a function or an object, and those that are lacking are named", {
  for (family in list("poisson", poisson, poisson())) {
    expect_identical(as_summary(breaks ~ wool, data = warpbreaks, family = family)$family, "poisson")
  }
  expect_null(as_summary(breaks ~ wool, data = warpbreaks)$family)
  expect_identical(as_summary(lm(am ~ factor(vs) + wt, mtcars))$family, "gaussian")
  expect_identical(as_summary(glm(mpg ~ wt, gaussian, mtcars))$family, "gaussian")
  expect_refused(as_summary(am ~ wt, data = mtcars, family = binomial("probit")), "probit")
  expect_refused(as_summary(glm(am ~ wt, binomial("cloglog"), mtcars)), "cloglog")
  expect_refused(as_summary(glm(mpg ~ wt, gaussian("log"), mtcars)), "link 'log'")
  expect_refused(as_summary(glm(carb ~ wt, quasipoisson, mtcars)), "quasipoisson")
  expect_refused(as_summary(mpg ~ wt, data = mtcars, family = Gamma), "Gamma")
  expect_refused(as_summary(glm(am ~ wt, binomial, mtcars), family = "poisson"), "`family`")
  expect_refused(as_summary(glm(carb ~ wt, poisson, mtcars, weights = gear)), "weights")
  expect_refused(as_summary(glm(cbind(carb, gear) ~ wt, binomial, mtcars, weights = cyl)), "weights")
  expect_refused(as_summary(glm(am ~ wt, binomial, mtcars, offset = drat)), "offset")
  expect_refused(as_summary(glm(am ~ 0 + wt, binomial, mtcars)), "intercept")
  expect_refused(as_summary(Species ~ Petal.Width, data = iris), "family")
})

test_that("a success is what glm() counts", {
  cars <- transform(mtcars, box = factor(am, 2:0, c("unused", "yes", "no")))
  expect_identical(as_summary(glm(box ~ wt, binomial, cars))$success, "no")
  expect_identical(as_summary(box ~ wt, data = cars, family = binomial)$success, "no")
  expect_identical(as_summary(box ~ wt, data = cars, family = binomial, success = "yes")$success, "yes")
  three <- glm(factor(gear) ~ wt, binomial, mtcars)
  expect_identical(sent(as_summary(three), "factor(gear)") == "TRUE", unname(three$y == 1))
  needs_service()
  slope <- function(...) evidence_posterior(...)$effects$median
  expect_gt(slope(glm(box ~ wt, binomial, cars)), 0)
  expect_equal(slope(I(am == 1) ~ wt, data = cars, family = binomial), -slope(glm(box ~ wt, binomial, cars)), tolerance = 0.01)
})

test_that("counts, proportions and frequency tables are the same two proportions", {
  arms <- data.frame(arm = c("old", "new"), yes = c(12, 25), n = c(60, 55))
  cells <- data.frame(arm = arms$arm, bought = rep(1:0, each = 2), count = c(arms$yes, arms$n - arms$yes))
  expect_refused(as_summary(suppressWarnings(glm(yes / n ~ arm, binomial, arms))), "trials")
  expect_refused(as_summary(suppressWarnings(glm(bought ~ arm, binomial, cells, weights = count / 7))), "weights")
  expect_identical(as_summary(cbind(yes, n - yes) ~ arm, data = arms)$formula, "cbind(yes, n - yes) ~ arm")
  needs_service()
  expected <- log_factor("two_proportions", treatment_successes = 25, treatment_trials = 55, control_successes = 12, control_trials = 60)
  found <- c(
    log_factor(cbind(yes, n - yes) ~ arm, data = arms),
    log_factor(glm(cbind(yes, n - yes) ~ arm, binomial, arms)),
    log_factor(glm(yes / n ~ arm, binomial, arms, weights = n)),
    log_factor(glm(bought ~ arm, binomial, cells, weights = count))
  )
  expect_lt(max(abs(found - expected)), 2e-3)
})

test_that("every offset counts, wherever it is written", {
  arms <- data.frame(arm = c("old", "new"), events = c(23, 11), years = c(30, 8), people = c(100, 110))
  fits <- list(
    glm(events ~ arm + offset(log(years * people)), poisson, arms),
    glm(events ~ arm, poisson, arms, offset = log(years * people)),
    glm(events ~ arm + offset(log(years)), poisson, arms, offset = log(people))
  )
  for (fit in fits) expect_equal(sent(as_summary(fit), "exposure"), c(3000, 880))
  expect_identical(as_summary(events ~ arm + offset(log(years)), data = arms, family = poisson)$formula, "events ~ arm + offset(log(years))")
  needs_service()
  expected <- log_factor("two_rates", treatment_events = 11, treatment_exposure = 880, control_events = 23, control_exposure = 3000)
  both <- events ~ arm + offset(log(years)) + offset(log(people))
  expect_lt(max(abs(c(log_factor(fits[[3]]), log_factor(both, data = arms, family = poisson)) - expected)), 2e-3)
})

test_that("a glmer() fit is its formula and its rows", {
  skip_if_not_installed("lme4")
  herds <- lme4::cbpp
  shares <- as_summary(lme4::glmer(incidence / size ~ period + (1 | herd), herds, binomial, weights = size))
  expect_identical(shares$formula, "cbind(successes, failures) ~ period + (1 | herd)")
  expect_equal(sent(shares, "failures"), herds$size - herds$incidence)
  counts <- as_summary(lme4::glmer(incidence ~ period + (1 | herd), herds, poisson, offset = log(size)))
  expect_equal(sent(counts, "exposure"), herds$size)
  skip_if_not_installed("MASS")
  expect_refused(as_summary(lme4::glmer(incidence ~ period + (1 | herd), herds, MASS::negative.binomial(2))), "theta")
})

test_that("negative binomial and ordinal fits keep their family, order and counts", {
  skip_if_not_installed("MASS")
  skip_if_not_installed("ordinal")
  expect_identical(as_summary(MASS::glm.nb(Days ~ Eth, MASS::quine))$family, "negative_binomial")
  expect_refused(as_summary(MASS::glm.nb(Days ~ Eth, MASS::quine, link = sqrt)), "sqrt")
  housing <- as_summary(MASS::polr(Sat ~ Infl, MASS::housing, weights = Freq))
  expect_identical(c(housing$levels$Sat), c("Low", "Medium", "High"))
  expect_equal(sum(sent(housing, "Sat") == "Low"), sum(subset(MASS::housing, Sat == "Low")$Freq))
  expect_refused(as_summary(MASS::polr(Sat ~ Infl, MASS::housing, weights = Freq / 7, start = c(0, 0, -1, 1))), "weights")
  wine <- transform(ordinal::wine, rating = ordered(rating, labels = c("none", "slight", "fair", "strong", "intense")))
  expect_refused(as_summary(MASS::polr(rating ~ temp, wine, method = "probit")), "probit")
  expect_refused(as_summary(ordinal::clm(rating ~ temp, data = wine, link = "loglog")), "loglog")
  expect_refused(as_summary(ordinal::clm(rating ~ temp, data = wine, threshold = "equidistant")), "equidistant")
  expect_refused(as_summary(ordinal::clm(rating ~ temp, data = wine, nominal = ~contact)), "nominal")
  expect_refused(as_summary(ordinal::clm(rating ~ temp, data = wine, scale = ~contact)), "scale")
  expect_identical(as_summary(ordinal::clmm(rating ~ temp + (1 | judge), data = wine))$formula, "rating ~ temp + (1 | judge)")
  needs_service()
  wine <- wine[c("rating", "temp")]
  expected <- log_factor(as.integer(rating) ~ temp, data = wine, family = "ordinal")
  expect_equal(log_factor(rating ~ temp, data = wine, family = "ordinal"), expected)
  expect_equal(log_factor(MASS::polr(rating ~ temp, wine)), expected)
  expect_equal(log_factor(ordinal::clm(rating ~ temp, data = wine)), expected)
  expect_equal(evidence_batch(wine, formula = ~temp, outcomes = "rating", family = "ordinal")$log_bayes_factor, expected)
  expect_error(evidence(factor(paste(rating)) ~ temp, data = wine, family = "ordinal"), "levels", class = "bayesevidence_invalid")
})

test_that("a Cox model has Surv()'s events, and its fit's strata", {
  skip_if_not_installed("survival")
  Surv <- survival::Surv
  strata <- survival::strata
  coxph <- survival::coxph
  lung <- transform(survival::lung[c("time", "status", "sex", "age")], sex = factor(sex), old = age > 65)
  expect_refused(as_summary(coxph(Surv(time, status) ~ sex, lung, ties = "breslow")), "breslow")
  expect_refused(as_summary(coxph(Surv(time, status) ~ sex, lung, weights = age)), "weights")
  expect_refused(as_summary(coxph(Surv(time, status) ~ sex, lung, cluster = age)), "cluster")
  expect_refused(as_summary(coxph(Surv(time / 2, time, status) ~ sex, lung)), "counting")
  expect_refused(as_summary(coxph(Surv(time, status) ~ survival::pspline(age), lung)), "pspline")
  expect_refused(as_summary(coxph(Surv(time, status) ~ sex + tt(age), lung, tt = function(x, t, ...) x * t)), "tt()")
  expect_refused(as_summary(coxph(Surv(time, status) ~ age * strata(sex), lung)), "interaction")
  expect_refused(as_summary(Surv(time, status, type = "left") ~ sex, data = lung), "left")
  expect_refused(as_summary(Surv(time, status, type = "right") ~ sex, data = survival::pbc), "status")
  changed <- lung
  fit <- coxph(Surv(time, status) ~ sex, changed)
  changed$sex <- rev(changed$sex)
  expect_refused(as_summary(fit), "changed")

  needs_service()
  # The log ratio has a standard normal prior, and coxph() gives the partial likelihood at any value of it.
  fit <- coxph(Surv(time, status) ~ sex + strata(old), lung)
  likelihood <- function(at) exp(coxph(Surv(time, status) ~ sex + strata(old), lung, init = at, iter.max = 0)$loglik[[1]] - fit$loglik[[1]])
  grid <- seq(-1.7, 0.7, 0.1)
  expected <- log(sum(vapply(grid, likelihood, 0) * dnorm(grid)) * 0.1)
  found <- c(
    log_factor(fit),
    log_factor(Surv(time, status) ~ sex + strata(old), data = lung),
    log_factor(survival::Surv(event = status == 2, time = time / 7) ~ sex + strata(old), data = lung)
  )
  expect_lt(max(abs(found - expected)), 2e-3)
  expect_error(evidence(Surv(time, status) ~ sex, data = survival::pbc[c("time", "status", "sex")]), class = "bayesevidence_invalid")
})

test_that("effects are shown as ratios", {
  needs_service()
  fit <- glm(case ~ spontaneous, binomial, infert[c("case", "spontaneous")])
  found <- evidence_posterior(fit)
  expect_equal(unlist(found$effects[c("ratio", "ratio_lower", "ratio_upper")]), exp(unlist(found$effects[c("median", "lower", "upper")])), ignore_attr = TRUE)
  expect_equal(found$effects$ratio, exp(coef(fit)[[2]]), tolerance = 0.1)
  expect_output(print(found), "ratio +lower +upper +P\\(> 1\\)")
  pdf(NULL)
  on.exit(dev.off())
  expect_identical(plot(found), found)
})

test_that("an intercept can be tested with no predictor", {
  needs_service()
  likelihood <- function(at) dbinom(13, 32, plogis(at)) / dbinom(13, 32, 0.5)
  expected <- log(area(function(at) likelihood(at) * dnorm(at), -9, 9))
  expect_lt(abs(log_factor(glm(am ~ 1, binomial, mtcars["am"]), intercept = 0.5) - expected), 2e-3)
})
