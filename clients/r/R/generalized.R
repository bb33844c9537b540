# Logistic, count, ordinal and survival fits. Each is sent as the rows of its model frame, with its family.

# Weights that count cases become that many rows, up to this number.
MOST_REPEATED_ROWS <- 100000

as_summary.glm <- function(object, ...) {
  if (!class(object)[[1]] %in% c("glm", "negbin")) refuse_class(object, "object")
  family <- object$family
  if (inherits(object, "negbin")) family$family <- "negative_binomial"
  check_kept_data(object, "object")
  check_contrasts(object$contrasts)
  check_aliasing(object$coefficients, "object")
  fit_summary(object$model, stats::terms(object), object$call, family_name(family, "object"), ...)
}

as_summary.merMod <- function(object, ...) {
  if (!inherits(object, c("lmerMod", "glmerMod"))) refuse_class(object, "object")
  family <- stats::family(object)
  # glmer.nb() estimates theta, and leaves this mark. With negative.binomial(theta), glmer() holds it fixed.
  if (!is.null(attr(object, "nevals")) && startsWith(family$family, "Negative Binomial")) family$family <- "negative_binomial"
  check_contrasts(attr(stats::model.matrix(object), "contrasts"))
  terms <- stats::terms(stats::formula(object))
  fit_summary(stats::model.frame(object), terms, stats::getCall(object), family_name(family, "object"), ...)
}

as_summary.polr <- function(object, ...) {
  check_link(object$method, "logistic")
  ordinal_summary(object, stats::terms(object), ...)
}

as_summary.clm <- function(object, ...) {
  check_link(object$link, "logit")
  if (object$threshold != "flexible") {
    refuse("object", "There is no threshold '", object$threshold, "' here. Fit again with flexible thresholds.")
  }
  for (part in names(compact(list(nominal = object[["nom.terms"]], scale = object[["S.terms"]])))) {
    refuse("object", "The model here has proportional odds. Fit again without `", part, "`.")
  }
  check_aliasing(object$coefficients, "object")
  ordinal_summary(object, if (inherits(object, "clmm")) stats::terms(object$formula) else object$terms, ...)
}

as_summary.clmm <- as_summary.clm

ordinal_summary <- function(.fit, .terms, ...) {
  check_kept_data(.fit, "object")
  check_contrasts(.fit$contrasts)
  fit_summary(.fit$model, .terms, .fit$call, "ordinal", ...)
}

as_summary.coxph <- function(object, ...) {
  terms <- stats::terms(object)
  for (name in intersect(c("tt", "frailty", "ridge", "pspline"), vapply(as.list(attr(terms, "variables")), called, ""))) {
    refuse("object", "The Cox model here takes no ", name, "(). Fit again without it.")
  }
  if (!class(object)[[1]] %in% c("coxph", "coxph.null")) refuse_class(object, "object")
  if (object$method != "efron") {
    refuse("object", "There is no tie method '", object$method, "' here. Fit again with `ties = \"efron\"`.")
  }
  check_weights(object$weights, "object")
  if (!is.null(object$naive.var)) {
    refuse("object", "The Cox model here has independent rows. It takes no `cluster` or `robust` variance.")
  }
  check_contrasts(object$contrasts)
  check_aliasing(object$coefficients, "object")
  strata <- variable_names(terms)[attr(terms, "specials")$strata]
  fit_summary(cox_frame(object), terms, object$call, "cox", ..., .strata = strata)
}

# A coxph() seldom keeps its data. They are then looked up again, and must give the same fit.
cox_frame <- function(fit) {
  if (is.null(fit$model)) {
    call <- fit$call
    call[[1]] <- quote(survival::coxph)
    call$formula <- stats::formula(fit)
    call$model <- TRUE
    again <- tryCatch(suppressWarnings(eval(call, environment(stats::terms(fit)))), error = function(error) NULL)
    parts <- c("coefficients", "loglik", "residuals", "y", "xlevels")
    if (!isTRUE(all.equal(unclass(fit)[parts], unclass(again)[parts]))) {
      refuse("object", "The data of this coxph() have changed or gone since it was fitted. Fit it again, with `model = TRUE`.")
    }
    fit <- again
  }
  # In `y`, times that differ only by rounding are tied, as they were in the fit.
  if (!is.null(fit[["y"]])) fit$model[[1]] <- fit$y
  fit$model
}

fit_summary <- function(.frame, .terms, .call, .family, ..., .strata = NULL) {
  check_intercept(.terms, "object")
  offset <- stats::model.offset(.frame)
  check_offset(!is.null(offset), .family)
  design <- design_of(.terms, .strata)
  others <- left_out_of_fit(.frame, .terms, .call)
  weights <- stats::model.weights(.frame) %||% rep(1, nrow(.frame))
  response <- fitted_response(.frame[[1]], .family)
  if (counts_cases(response, .family, weights)) {
    rows <- rep(seq_along(weights), round(weights))
    .frame <- .frame[rows, , drop = FALSE]
    response <- response[rows]
    # Repeated rows would look like clusters in every other column.
    others <- list()
  } else if (.family == "binomial" && NCOL(response) == 1) {
    response <- with_trials(response, weights)
  } else {
    check_weights(weights, "object")
  }
  taken <- c(names(.frame), names(others))
  outcome <- evaluated_outcome(response, .terms[[2]], .family, taken)
  if (!is.null(offset)) outcome <- with_term(outcome, offset_term(offset, c(taken, names(outcome$columns))))
  for (name in .strata) {
    variables <- unused_name(paste(all.vars(str2lang(name)), collapse = "."), c(taken, names(outcome$columns)))
    outcome <- with_term(outcome, call_of("strata", list(named_column(variables, .frame[[name]]))))
  }
  frame_summary(.frame, with_family(outcome, .family), design$fixed, design$random, others, ...)
}

# As the fit read it. For glm(), every level of a factor but its first is a success.
fitted_response <- function(response, family) {
  if (family == "ordinal") {
    return(as.ordered(response))
  }
  if (family == "binomial" && is.factor(response) && nlevels(response) > 2) response != levels(response)[[1]] else response
}

# Whether the weights are the counts of a frequency table, whose rows are categories of the outcome.
counts_cases <- function(response, family, weights) {
  is_category <- family %in% c("binomial", "ordinal") && NCOL(response) == 1 && (is.factor(response) || all(response %in% 0:1))
  is_category && any(weights != 1) && is_whole(weights) && sum(weights) <= MOST_REPEATED_ROWS
}

# A proportion whose weights are its trials becomes successes and failures.
with_trials <- function(response, trials) {
  shares <- if (is.factor(response)) response != levels(response)[[1]] else as.vector(response)
  if (all(trials == 1 & shares %in% 0:1)) {
    return(response)
  }
  if (!is_whole(c(trials, shares * trials))) {
    refuse("object", "A proportion needs `weights` that are its trials, and that give whole successes. Fit `cbind(successes, failures)`.")
  }
  round(cbind(shares, 1 - shares) * trials)
}
