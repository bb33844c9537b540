new_prior <- function(type, fields) structure(c(list(type = type), compact(fields)), class = "bayesevidence_prior")

continuous_prior <- function(type, fields, lower, upper, outside) {
  new_prior(type, c(fields, list(lower = lower, upper = upper, outside = outside)))
}

prior_point <- function(value) new_prior("point", list(value = value))

prior_uniform <- function(lower = NULL, upper = NULL) new_prior("uniform", list(lower = lower, upper = upper))

prior_normal <- function(mean = 0, sd, lower = NULL, upper = NULL, outside = FALSE) {
  continuous_prior("normal", list(mean = mean, sd = sd), lower, upper, outside)
}

prior_cauchy <- function(location = 0, scale, lower = NULL, upper = NULL, outside = FALSE) {
  continuous_prior("cauchy", list(location = location, scale = scale), lower, upper, outside)
}

prior_logistic <- function(location = 0, scale, lower = NULL, upper = NULL, outside = FALSE) {
  continuous_prior("logistic", list(location = location, scale = scale), lower, upper, outside)
}

prior_student_t <- function(location = 0, scale, df, lower = NULL, upper = NULL, outside = FALSE) {
  continuous_prior("student_t", list(location = location, scale = scale, df = df), lower, upper, outside)
}

prior_beta <- function(alpha, beta, lower = NULL, upper = NULL, outside = FALSE) {
  continuous_prior("beta", list(alpha = alpha, beta = beta), lower, upper, outside)
}

prior_cosine <- function(alpha, lower = NULL, upper = NULL, outside = FALSE) {
  continuous_prior("cosine", list(alpha = alpha), lower, upper, outside)
}

prior_gamma <- function(shape, rate, negative = FALSE, lower = NULL, upper = NULL, outside = FALSE) {
  continuous_prior("gamma", list(shape = shape, rate = rate, negative = negative), lower, upper, outside)
}

prior_inverse_gamma <- function(shape, scale, lower = NULL, upper = NULL, outside = FALSE) {
  continuous_prior("inverse_gamma", list(shape = shape, scale = scale), lower, upper, outside)
}

prior_logit_normal <- function(center = 0.5, scale, lower = NULL, upper = NULL, outside = FALSE) {
  continuous_prior("logit_normal", list(center = center, scale = scale), lower, upper, outside)
}

prior_logit_logistic <- function(center = 0.5, scale, lower = NULL, upper = NULL, outside = FALSE) {
  continuous_prior("logit_logistic", list(center = center, scale = scale), lower, upper, outside)
}

prior_mixture <- function(..., weights = rep(1, ...length())) {
  priors <- unname(list(...))
  if (length(weights) != length(priors)) refuse("weights", "Give one weight for each of the ", length(priors), " priors.")
  components <- Map(function(prior, weight) list(weight = weight, prior = prior), priors, weights)
  new_prior("mixture", list(components = components))
}

hypothesis <- function(prior = NULL, prior_weight = NULL, heterogeneity = NULL, terms = NULL, constraints = NULL,
                       proportions = NULL) {
  if (any(c("term", "increasing", "slopes") %in% names(constraints))) constraints <- list(constraints)
  compact(list(
    prior = prior, prior_weight = prior_weight, heterogeneity = heterogeneity, terms = as_array(terms),
    constraints = unname(constraints), proportions = proportions
  ))
}

format.bayesevidence_prior <- function(x, digits = 3, ...) {
  number <- function(value) format(value, digits = digits)
  if (x$type == "mixture") {
    parts <- vapply(x$components, function(part) {
      paste(number(part$weight), "*", format.bayesevidence_prior(part$prior, digits))
    }, "")
    return(paste(parts, collapse = " + "))
  }
  fields <- Filter(Negate(isFALSE), unclass(x)[names(x) != "type"])
  fields <- fields[order(match(names(fields), c("lower", "upper", "outside"), nomatch = 0))]
  labels <- if (x$type == "point") "" else sprintf("%s = ", names(fields))
  paste0(x$type, "(", paste0(labels, vapply(fields, number, ""), collapse = ", "), ")")
}

print.bayesevidence_prior <- function(x, ...) {
  cat(format(x, ...), "\n", sep = "")
  invisible(x)
}
