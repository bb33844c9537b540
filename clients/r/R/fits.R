as_summary.lm <- function(object, ...) {
  check_plain_fit(object, "object")
  terms <- terms_of(stats::terms(object))
  predictors <- object$model[variables_in(stats::terms(object))]
  is_factor <- vapply(predictors, is_categorical, NA)
  if (length(terms) && !any(is_factor) && !inherits(object, "aov")) {
    return(regression_summary(object, ...))
  }
  if (all(is_factor) && is_full_factorial(predictors, terms) && all(names(list(...)) == "variances")) {
    return(cells_summary(object$model[[1]], predictors, ...))
  }
  lm_frame_summary(object, ...)
}

is_categorical <- function(column) is.factor(column) || is.character(column) || is.logical(column)

# What the type `anova` takes. Unlike rows, its cells may be of any size, and may be sequential looks.
is_full_factorial <- function(factors, terms) {
  length(factors) %in% 1:4 && length(terms) == 2^length(factors) - 1 &&
    !any(names(factors) %in% c("n", "mean", "sd", "subject", "residual")) && identical(sent_name(names(factors)), names(factors))
}

cells_summary <- function(response, factors, ..., variances = NULL) {
  refuse_extras(...)
  # Integer codes, so that no level's label can be mistaken for another's when levels are joined.
  codes <- lapply(unname(factors), function(column) as.integer(factor(column, exclude = NULL)))
  rows <- unname(split(seq_along(response), codes, drop = TRUE))
  of_cells <- function(statistic) vapply(rows, function(cell) statistic(as.double(response[cell])), 0)
  labels <- lapply(factors, function(column) paste(column[vapply(rows, min, 0)]))
  cells <- list2DF(c(labels, list(n = lengths(rows), mean = of_cells(mean), sd = of_cells(stats::sd))))
  new_summary("anova", factors = I(names(factors)), cells = cells, variances = variances)
}

variable_names <- function(terms) vapply(as.list(attr(terms, "variables"))[-1], deparse1, "")

# Each term, as the names of its variables. These are the names in a model frame, which has no backticks.
terms_of <- function(terms) {
  lapply(seq_along(labels(terms)), function(term) variable_names(terms)[attr(terms, "factors")[, term] > 0])
}

variables_in <- function(terms) intersect(variable_names(terms), unlist(terms_of(terms)))

check_intercept <- function(terms, field) {
  if (!attr(terms, "intercept")) refuse(field, "Every model here has an intercept. Fit again without `- 1` or `+ 0`.")
}

check_formula <- function(terms, call, field) {
  check_intercept(terms, field)
  check_offset(!is.null(attr(terms, "offset")) || !is.null(call$offset), "gaussian", field)
}

check_response <- function(response, field) {
  if (NCOL(response) != 1) refuse(field, "The response must be one variable. Fit each response on its own.")
  if (!(is.numeric(response) || is.logical(response))) {
    refuse(field, 'The response must be numeric. For categories, give a formula with `family = "binomial"` or `"ordinal"`.')
  }
}

check_weights <- function(weights, field) {
  if (any(weights != 1, na.rm = TRUE)) refuse(field, "The models weigh all rows equally. Fit again without `weights`.")
}

check_contrasts <- function(contrasts) {
  if (any(vapply(contrasts, function(each) is.matrix(each) && ncol(each) < nrow(each) - 1, NA))) {
    refuse("object", "A factor has fewer contrasts than its levels allow. Fit again with full contrasts.")
  }
}

refuse_class <- function(fit, field) {
  refuse(
    field, "The models here do not cover a '", class(fit)[[1]], "'. See ?as_summary for the fits that they do, or test ",
    'one coefficient with `evidence("estimate", estimate = , se = , scale = )`.'
  )
}

check_plain_fit <- function(fit, field) {
  if (inherits(fit, "mlm")) refuse(field, "The fit has several responses. Fit each response on its own.")
  if (inherits(fit, "glm") && field == "null_model") refuse(field, "A glm() cannot be the null of an lm(). Fit it with lm().")
  if (!class(fit)[[1]] %in% c("lm", "aov")) refuse_class(fit, field)
  check_formula(stats::terms(fit), fit$call, field)
  check_weights(fit$weights, field)
  check_contrasts(fit$contrasts)
  check_kept_data(fit, field)
  check_response(fit$model[[1]], field)
  check_aliasing(fit$coefficients, field)
}

check_kept_data <- function(fit, field) {
  if (is.null(fit[["model"]])) refuse(field, "The fit has not kept its data. Fit again without `model = FALSE`.")
}

check_aliasing <- function(coefficients, field) {
  aliased <- names(coefficients)[is.na(coefficients)]
  if (length(aliased)) {
    refuse(
      field, "The coefficient `", aliased[[1]], "` is aliased: a predictor repeats others, or a cell is empty. ",
      "Drop that predictor or level, and fit again."
    )
  }
}

regression_summary <- function(fit, ..., null_model = NULL, subsets = FALSE) {
  refuse_extras(...)
  if (subsets) {
    if (!is.null(null_model)) refuse("null_model", "Give `null_model` or `subsets = TRUE`, but not both.")
    return(subsets_summary(fit))
  }
  if (!is.null(null_model)) check_nested(null_model, fit)
  has_null <- !is.null(null_model) && null_model$rank > 1
  new_summary(
    "regression",
    n = nrow(fit$model), predictors = fit$rank - 1, r_squared = r_squared(fit),
    null_predictors = if (has_null) null_model$rank - 1, null_r_squared = if (has_null) r_squared(null_model)
  )
}

r_squared <- function(fit) {
  explained <- sum((fit$fitted.values - mean(fit$fitted.values))^2)
  explained / (explained + sum(fit$residuals^2))
}

check_nested <- function(null_model, fit) {
  check_plain_fit(null_model, "null_model")
  if (!identical(as.double(null_model$model[[1]]), as.double(fit$model[[1]]))) {
    refuse("null_model", "The two fits differ in their response or their rows. Drop rows with an NA first, then fit both.")
  }
  standardised <- function(model) scale(stats::model.matrix(model)[, -1, drop = FALSE])
  if (null_model$rank >= fit$rank || any(abs(qr.resid(qr(standardised(fit)), standardised(null_model))) > 1e-7)) {
    refuse("null_model", "This is not nested in the fit. Give a model with only some of its predictors.")
  }
}

subsets_summary <- function(fit) {
  terms <- terms_of(stats::terms(fit))
  if (any(lengths(terms) > 1) || length(terms) != fit$rank - 1) {
    refuse("subsets", "Each term must be one variable, with no interaction or poly(). Compare fits with `null_model`.")
  }
  variables <- c(names(fit$model)[[1]], unlist(terms))
  new_summary(
    "regression_matrix",
    n = nrow(fit$model), variables = variables, outcome = variables[[1]],
    correlations = stats::cor(vapply(fit$model[variables], as.double, numeric(nrow(fit$model))))
  )
}
