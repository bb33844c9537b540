# One case of benchmarks/families.py, by rstanarm and bridgesampling under the service's priors. Prints the request's
# data, the log Bayes factor of the formula over its null, that log's standard error and the seconds, as JSON.
# Usage: Rscript families.R CASE CORES
suppressMessages({
  library(rstanarm)
  library(bridgesampling)
})
arguments <- commandArgs(TRUE)
set.seed(1)

crossed_trials <- function() {
  trials <- expand.grid(subject = factor(1:40), item = factor(1:24))
  side <- ifelse((as.integer(trials$subject) + as.integer(trials$item)) %% 2 == 0, 0.5, -0.5)
  by <- function(group, sd) rnorm(nlevels(group), 0, sd)[group]
  slope <- 0.5 + by(trials$subject, 0.5) + by(trials$item, 0.4)
  eta <- 0.4 + by(trials$subject, 0.8) + by(trials$item, 0.6) + slope * side
  data.frame(trials, condition = factor(side, labels = c("a", "b")), correct = rbinom(nrow(trials), 1, plogis(eta)))
}

# `rest` is what every model has. `their_rest` writes it with independent terms, on the columns made below.
case <- function(data, family, outcome, terms, rest = NULL, their_rest = rest) as.list(environment())
chosen <- switch(arguments[[1]],
  birthwt = case(transform(MASS::birthwt, smoke = factor(smoke)), "binomial", "low", c("smoke", "lwt")),
  esoph = case(esoph, "binomial", "cbind(ncases, ncontrols)", "tobgp"),
  warpbreaks = case(warpbreaks, "poisson", "breaks", c("wool", "tension")),
  insurance = case(MASS::Insurance, "poisson", "Claims", "District", "offset(log(Holders))"),
  quine = case(MASS::quine, "negative_binomial", "Days", c("Eth", "Age")),
  cbpp = case(lme4::cbpp, "binomial", "cbind(incidence, size - incidence)", "period", "(1 | herd)"),
  crossed = case(
    crossed_trials(), "binomial", "correct", "condition", c("(1 + condition | subject)", "(1 + condition | item)"),
    c("(1 | subject)", "(0 + condition.1 | subject)", "(1 | item)", "(0 + condition.1 | item)")
  )
)

# A factor's orthonormal contrasts, or a covariate less its mean, over its root mean square.
columns_of <- function(name) {
  values <- chosen$data[[name]]
  centred <- if (!is.factor(values)) values - mean(values)
  columns <- if (is.factor(values)) contr.poly(nlevels(values))[values, , drop = FALSE] else cbind(centred / sqrt(mean(centred^2)))
  setNames(as.data.frame(columns), paste(name, seq_len(ncol(columns)), sep = "."))
}
columns <- sapply(chosen$terms, columns_of, simplify = FALSE)
frame <- do.call(cbind, c(list(chosen$data, one = 1), unname(columns)))
formula_of <- function(right) paste(chosen$outcome, "~", paste(right, collapse = " + "))

log_marginal <- function(terms) {
  sds <- rep(ifelse(vapply(chosen$data[terms], is.factor, NA), sqrt(0.5), 0.5), lengths(columns[terms]))
  # rstanarm centres the predictors before it applies an intercept's prior. A column of ones avoids that.
  has_proper_intercept <- chosen$family == "binomial"
  right <- c(if (has_proper_intercept) "0 + one" else "1", unlist(lapply(columns[terms], names)), chosen$their_rest)
  sds <- c(if (has_proper_intercept) 10, sds)
  draws <- file.path(tempdir(), "draws.csv")
  # For a term of one column, the default decov() of stan_glmer() makes its sd exponential with mean 1.
  fit <- do.call(if (any(grepl("|", right, fixed = TRUE))) "stan_glmer" else "stan_glm", list(
    as.formula(formula_of(right)),
    data = frame, family = switch(chosen$family, binomial = binomial(), poisson = poisson(), neg_binomial_2()),
    prior = normal(0, if (length(sds)) sds else 1), prior_intercept = NULL, prior_aux = exponential(1),
    diagnostic_file = draws, cores = as.integer(arguments[[2]]), seed = 1, refresh = 0
  ))
  bridge <- bridge_sampler(fit, silent = TRUE)
  found <- c(log = bridge$logml, variance = error_measures(bridge)$re2)
  if (chosen$family != "negative_binomial") {
    return(found)
  }
  # rstanarm's prior is on theta, and the service's on 1 / sqrt(theta). Importance weights change one to the other.
  theta <- as.array(fit)[, , "reciprocal_dispersion"]
  weights <- dexp(theta^-0.5) * theta^-1.5 / 2 / dexp(theta)
  found + c(log(mean(weights)), var(c(weights)) / rstan::ess_bulk(weights) / mean(weights)^2)
}

seconds <- system.time(pair <- cbind(log_marginal(chosen$terms), log_marginal(character())))[["elapsed"]]
formula <- formula_of(c(chosen$terms, chosen$rest))
table <- chosen$data[all.vars(as.formula(formula))]
data <- list(type = "linear_model", family = chosen$family, formula = formula, table = as.list(table))
data$factors <- I(names(Filter(is.factor, table)))
cat("\n", jsonlite::toJSON(auto_unbox = TRUE, digits = NA, list(
  data = data, terms = I(chosen$terms), log = pair[["log", 1]] - pair[["log", 2]], error = sqrt(sum(pair["variance", ])), seconds = seconds
)), "\n", sep = "")
