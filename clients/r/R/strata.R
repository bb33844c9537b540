# The strata of an aov() are random terms: `Error(id / a)` is `(1 + a | id)`.
as_summary.aovlist <- function(object, ..., random_slopes = NULL) {
  terms <- attr(object, "terms")
  check_formula(terms, attr(object, "call"), "object")
  check_contrasts(attr(object, "contrasts"))
  position <- attr(terms, "specials")$Error
  strata <- terms_of(stats::terms(stats::as.formula(call("~", attr(terms, "variables")[[position + 1]][[2]]))))
  fixed <- Filter(function(term) !variable_names(terms)[[position]] %in% term, terms_of(terms))
  frame <- strata_frame(object)
  for (name in unique(unlist(strata))) {
    if (!is_categorical(frame[[name]])) {
      refuse("object", "`", name, "` is numeric, so Error() gave it no strata. Make it a factor(), and fit again.")
    }
  }
  if (isTRUE(random_slopes) && length(strata) == 1 && length(fixed) > 1) {
    refuse("random_slopes", "This Error() has no slopes. Fit again with `Error(id / (a * b))`, or leave this out.")
  }
  random <- lapply(strata, stratum_term, unlist(fixed), frame)
  if (isFALSE(random_slopes)) random <- Filter(function(term) !length(term$slopes), random)
  others <- left_out_of_fit(frame, terms, attr(object, "call"))
  outcome <- with_family(evaluated_outcome(frame[[1]], terms[[2]], "gaussian", names(frame)), "gaussian")
  frame_summary(frame, outcome, fixed, by_group(compact(random)), others, ...)
}

# NULL for a stratum with one row in each cell, which is the residual whether or not it is named.
stratum_term <- function(stratum, predictors, frame) {
  cells <- function(names) nrow(unique(frame[names]))
  group <- setdiff(stratum, predictors)
  if (!length(group)) {
    refuse("object", "Each of the error strata needs a subject or block that is no fixed term, as in `Error(id / (a * b))`.")
  }
  within <- Filter(function(name) cells(c(group, name)) > cells(group), intersect(stratum, predictors))
  if (cells(stratum) < nrow(frame)) random_term(group, if (length(within)) list(within) else list())
}

by_group <- function(random) {
  lapply(unique(lapply(random, `[[`, "group")), function(group) {
    own <- Filter(function(term) identical(term$group, group), random)
    if (all(lengths(lapply(own, `[[`, "slopes")) > 0)) {
      refuse("object", "These error strata lack `", paste(group, collapse = ":"), "` itself. Write `Error(id / (a * b))`.")
    }
    random_term(group, unique(do.call(c, lapply(own, `[[`, "slopes"))))
  })
}

# An aov() with strata keeps no data. They are looked up again, and must give the same fit.
strata_frame <- function(fit) {
  parts <- function(fit) lapply(unclass(fit), function(stratum) lapply(stratum[c("fitted.values", "residuals")], unname))
  call <- attr(fit, "call")
  call[[1]] <- quote(stats::aov)
  frame <- tryCatch(
    suppressWarnings({
      again <- eval(call, environment(attr(fit, "terms")))
      if (isTRUE(all.equal(parts(fit), parts(again)))) stats::model.frame(fit)
    }),
    error = function(error) NULL
  )
  frame %||% refuse(
    "object", "The data of this aov() have changed or gone since it was fitted. Fit it again, with the formula ",
    "written in the call and `data` given by name."
  )
}
