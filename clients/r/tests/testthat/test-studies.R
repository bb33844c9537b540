skip_if_not_installed("metafor")

made_up_trials <- function() {
  set.seed(4)
  trials <- data.frame(
    author = LETTERS[1:12], lab = rep(c("p", "q", "r", "s"), each = 3), id = 1:3, dose = c(5, 10, 20, 40) * runif(12, 1, 2),
    age = factor(c("young", "old"), c("young", "old", "unused")), a = rbinom(12, 80, 0.2), c = rbinom(12, 90, 0.35)
  )
  metafor::escalc("OR", ai = trials$a, n1i = rep(80, 12), ci = trials$c, n2i = rep(90, 12), data = trials, slab = trials$author)
}
trials <- made_up_trials()
fit_of <- function(..., data = trials) suppressWarnings(metafor::rma(data$yi, data$vi, ..., data = data))
multilevel <- function(random, V = trials$vi, ...) metafor::rma.mv(yi, V, random = random, data = trials, ...)

test_that("an escalc() frame gives its measure and labels, and the columns that are named", {
  found <- as_summary(trials, moderators = "age", cluster = "lab")
  expect_equal(found$measure, "log_odds_ratio")
  expect_equal(found$studies$yi, log(trials$a / (80 - trials$a) / (trials$c / (90 - trials$c))))
  expect_equal(found$studies[c("label", "cluster")], data.frame(label = trials$author, cluster = trials$lab))
  expect_named(found$studies, c("label", "yi", "vi", "cluster", "age"))
  expect_equal(c(found$levels$age), c("young", "old"))
  expect_identical(as_summary(found), found)
  expect_equal(as_summary(trials[c(3, 1), ])$studies$label, c("C", "A"))
  trials$yi[2] <- NA
  expect_warning(found <- as_summary(trials), "NA in the effect size: 1")
  expect_equal(found$studies$label, LETTERS[c(1, 3:12)])
  expect_refused(as_summary(trials, moderators = "doze"), "no column `doze`")
  expect_refused(as_summary(trials, cluster = 1:12), "as text")
})

test_that("a measure is never taken for another", {
  correlations <- metafor::escalc("COR", ri = c(0.1, 0.3, 0.5), ni = c(40, 50, 60))
  expect_refused(as_summary(correlations), '"COR"')
  expect_refused(as_summary(fit_of(data = correlations)), '"COR"')
  expect_refused(as_summary("meta_analysis", studies = correlations, measure = "fisher_z"), '"COR"')
  expect_null(as_summary("meta_analysis", studies = correlations)$measure)
  expect_refused(as_summary(trials, measure = "smd"), "log_odds_ratio")
  generic <- metafor::rma(c(0.1, 0.3, 0.2), c(0.01, 0.02, 0.03))
  expect_null(as_summary(generic)$measure)
  expect_equal(as_summary(generic, measure = "smd")$measure, "smd")
})

test_that("a fit gives the rows that it used", {
  trials$dose[5] <- NA
  trials$yi[7] <- NA
  used <- c(4, 6, 8:12)
  fits <- suppressWarnings(list(
    metafor::rma(yi, vi, mods = ~ log(dose) + age, data = trials, subset = lab != "p"),
    metafor::rma(yi ~ log(dose) + age, vi, data = trials, subset = 4:12),
    metafor::rma.mv(yi, vi, mods = ~ log(dose) + age, random = ~ 1 | lab / id, data = trials, subset = -(1:3))
  ))
  for (found in lapply(fits, as_summary)) {
    expect_equal(found$studies$label, trials$author[used])
    expect_equal(found$studies$vi, trials$vi[used])
    expect_equal(found$studies[["log(dose)"]], log(trials$dose[used]))
    expect_equal(found$studies$age, droplevels(trials$age[used]))
    expect_equal(c(found$covariates, names(found$levels)), c("log(dose)", "age"))
  }
  expect_equal(found$studies$cluster, trials$lab[used])
  plain <- data.frame(yi = c(trials$yi), vi = trials$vi, study = letters[1:12])
  expect_equal(as_summary(suppressWarnings(metafor::rma(yi, vi, data = plain, subset = 6:9)))$studies$label, c("f", "h", "i"))
  expect_equal(as_summary(multilevel(list(~ 1 | author, ~ 1 | lab)))$studies$cluster, trials$lab)
  expect_null(as_summary(multilevel(~ 1 | author))$studies$cluster)
  expect_null(as_summary(metafor::rma(yi ~ 1, vi, data = made_up_trials()))$moderators)
})

test_that("what a fit assumes and the models do not is refused by name", {
  refused <- function(fit, cure) expect_refused(as_summary(fit), cure)
  refused(metafor::rma(yi, vi, weights = dose, data = trials), "weights")
  refused(metafor::rma(yi, vi, weighted = FALSE, data = trials), "weighted")
  refused(metafor::rma(yi, vi, method = "FE", data = trials), "no heterogeneity")
  refused(metafor::rma.mv(yi, vi, data = trials), "no heterogeneity")
  refused(metafor::rma(yi, vi, tau2 = 0.1, data = trials), "tau2")
  refused(metafor::rma(yi, vi, mods = ~ dose * lab, data = trials), "dose:lab")
  refused(metafor::rma(yi, vi, mods = ~ lab - 1, data = trials), "intercept")
  refused(metafor::rma(yi, vi, mods = ~ poly(dose, 2), data = trials), "several columns")
  refused(metafor::rma(yi, vi, mods = cbind(dose, id), data = trials), "dummies")
  counts <- list(ai = trials$a, n1i = rep(80, 12), ci = trials$c, n2i = rep(90, 12))
  refused(do.call(metafor::rma.mh, counts), "rma.mh")
  refused(do.call(metafor::rma.peto, counts), "rma.peto")
  refused(metafor::trimfill(fit_of()), "publication_bias")
  refused(metafor::robust(fit_of(), trials$lab), "cluster/id")
  refused(multilevel(~ 1 | lab / id, V = diag(trials$vi) + 0.01 * outer(trials$lab, trials$lab, "==")), "covariances")
  refused(multilevel(~ 1 | lab / id, W = diag(12)), "`W`")
  for (random in list(~ 1 | lab, ~ age | lab, ~ 1 | lab / age, ~ 1 | lab / age / id, list(~ 1 | lab, ~ 1 | id))) {
    refused(multilevel(random), "cluster/id")
  }
  outside <- trials$dose
  fit <- metafor::rma(trials$yi, trials$vi, mods = ~outside)
  expect_equal(as_summary(fit)$studies$outside, trials$dose)
  outside <- rev(outside)
  refused(fit, "changed")
})

test_that("labels that metafor has numbered still raise the doubt", {
  needs_service()
  expect_equal(codes_of(evidence(metafor::rma(yi, vi, slab = lab, data = trials))), "independence")
})

test_that("frames, fits and the studies' own counts give one answer", {
  needs_service()
  counts <- with(trials, data.frame(
    treatment_successes = a, treatment_trials = 80, control_successes = c, control_trials = 90, lab, dose, age
  ))
  logs <- function(...) evidence(...)$inclusion$log_bayes_factor
  options <- list(moderators = c("dose", "age"), cluster = "lab", moderator_scale = 0.4)
  expected <- do.call(logs, c(list("meta_analysis", measure = "log_odds_ratio", studies = counts), options))
  expect_length(expected, 4)
  expect_equal(do.call(logs, c(list(trials), options)), expected, tolerance = 1e-6)
  fit <- suppressWarnings(metafor::rma.mv(yi, vi, mods = ~ dose + age, random = ~ 1 | lab / id, data = trials))
  expect_equal(logs(fit, moderator_scale = 0.4), expected, tolerance = 1e-6)
})

test_that("printing shows the three questions, and the effect", {
  needs_service()
  found <- evidence(fit_of(), publication_bias = "negative")
  expect_output(print(found), "Is there an effect\\?.*Is there heterogeneity\\?.*Is there publication bias\\?")
  expect_equal(sum(found$bias_models$posterior_probability), 1)
  posterior <- evidence_posterior(trials, moderators = "age")
  expect_equal(posterior$effect$ratio, exp(posterior$effect$median))
  expect_lt(posterior$prediction$lower, posterior$effect$lower)
  expect_equal(posterior$moderators$level, c("young", "old"))
  expect_output(print(posterior), "ratio.*on average.*in a new study.*young.*heterogeneity")
  chart <- function(...) paste(readLines(save_chart(posterior, tempfile(fileext = ".svg"), ...), warn = FALSE), collapse = "")
  expect_match(chart(chart = "funnel"), "standard error", ignore.case = TRUE)
  expect_false(chart() == chart(chart = "funnel"))
})
