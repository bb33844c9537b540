needs_service <- function() skip_if(Sys.getenv("BAYESEVIDENCE_URL") == "", "BAYESEVIDENCE_URL is not set")

log_factor <- function(...) evidence(...)$comparisons$log_bayes_factor

expect_refused <- function(code, cure) expect_error(code, cure, class = "bayesevidence_refused")

codes_of <- function(call) tryCatch({ call; NULL }, bayesevidence_error = function(error) error$codes)

area <- function(f, lower, upper) integrate(f, lower, upper, rel.tol = 1e-11)$value

# Rouder and others (2009): the Cauchy prior as a mixture of normals.
t_log_factor <- function(t, size, df, scale = sqrt(0.5)) {
  density <- function(g) dt(t / sqrt(1 + size * g), df) / sqrt(1 + size * g) * dgamma(1 / g, 0.5, scale^2 / 2) / g^2
  log(area(density, 0, Inf) / dt(t, df))
}

# Liang and others (2008): Zellner and Siow's prior.
regression_log_factor <- function(fit) {
  n <- nobs(fit)
  unexplained <- 1 - summary(fit)$r.squared
  log(area(function(log_g) {
    g <- exp(log_g)
    exp((n - fit$rank) / 2 * log1p(g) - (n - 1) / 2 * log1p(g * unexplained)) * dgamma(1 / g, 0.5, n / 16) / g
  }, -10, 40))
}

ends <- list(never = prior_point(0), any = prior_uniform(), always = prior_point(1))

mixed_design <- function() {
  set.seed(1)
  design <- expand.grid(a = c("x", "y"), b = c("p", "q", "r"), id = factor(1:8))
  design$group <- factor(as.integer(design$id) > 4)
  design$y <- rnorm(48) + rnorm(8)[design$id] + as.integer(design$a)
  design[sample(48), ]
}
