as_summary <- function(object, ...) UseMethod("as_summary")

# `implied` is what a test says of the question, as fields of `test`.
# The dot in `.type` keeps R from taking a field `t` for it.
new_summary <- function(.type, ..., implied = NULL) {
  structure(compact(list(type = .type, ...)), implied = compact(implied))
}

as_summary.default <- function(object, ...) {
  refuse(
    "object", "There is no summary for the class '", class(object)[[1]], "'. Give a table, a test such as t.test(), ",
    'a formula, a fit such as lm() or rma(), or a type and its fields, as in `evidence("t_test", t = 2.8, n1 = 40)`.'
  )
}

as_summary.character <- function(object, ...) as_summary.list(c(list(type = object), named_arguments(...)))

as_summary.list <- function(object, ...) {
  summary <- lapply(c(object, list(...)), without_labels)
  if (!is_string(summary[["type"]]) || !is_named(summary) || anyDuplicated(names(summary))) {
    refuse("object", 'Give one `type`, and name each field once, as in `list(type = "t_test", t = 2.8, n1 = 40)`.')
  }
  if (inherits(summary[["formula"]], "formula")) {
    return(summary_from(summary$formula, summary[names(summary) != "formula"]))
  }
  if (summary$type %in% c("mann_whitney", "signed_rank", "kendall")) summary <- with_ranked_levels(summary)
  if (summary$type == "mann_whitney") check_ratings_are_ordered(summary[["counts"]])
  if (summary$type == "multinomial") summary <- with_labels(summary)
  for (field in intersect(names(summary), c("x", "y", "variables", "factors", "covariates", "moderators", "missing"))) {
    # scale() and as.matrix() make a one-column matrix of what is meant as a vector.
    summary[[field]] <- as_array(drop(summary[[field]]))
  }
  for (field in intersect(names(summary), c("x", "y"))) summary[[field]] <- with_gaps(summary[[field]])
  if (is.list(summary[["levels"]])) summary$levels <- lapply(summary$levels, as_array)
  if (summary$type == "meta_analysis" && is.data.frame(summary[["studies"]])) summary <- with_studies(summary)
  if (!is.null(summary[["sums_of_squares"]])) summary$sums_of_squares <- as.list(summary$sums_of_squares)
  implied <- attr(object, "implied")
  if (summary$type == "pooled" && !is.null(summary[["studies"]])) {
    summary$studies <- summaries_of(summary$studies, "studies")
    implied <- implied_by(summary$studies)
  }
  structure(summary, implied = implied)
}

# Ratings are often ordered factors. Their positions stand for them, wherever only the order counts.
with_ranked_levels <- function(summary) {
  for (field in Filter(function(field) is.factor(summary[[field]]), c("x", "y"))) {
    if (!is.ordered(summary[[field]])) refuse(field, "These levels have no order. Give an ordered factor, or numbers.")
    if (summary$type == "signed_rank") refuse(field, "Differences need numbers. Give each level a score.")
    if (summary$type == "mann_whitney" && !identical(levels(summary[["x"]]), levels(summary[["y"]]))) {
      refuse(field, "Give `x` and `y` the same levels, in the same order.")
    }
  }
  replace(summary, seq_along(summary), lapply(summary, function(each) if (is.ordered(each)) as.integer(each) else each))
}

# Several summaries: a list of anything that `as_summary()` takes, or a data frame with one in each row.
summaries_of <- function(items, field, shared = list()) {
  if (is.data.frame(items)) {
    items <- lapply(items, function(column) if (is.factor(column)) as.character(column) else without_labels(column))
    # A cell may hold raw observations, and an NA among those does not make the field absent.
    is_present <- function(cell) length(cell) != 1 || !anyNA(cell)
    items <- .mapply(function(...) Filter(is_present, list(...)), items, NULL)
  }
  if (!identical(class(items), "list")) refuse(field, "Give a list of summaries, or a data frame with one in each row.")
  lapply(unname(items), summary_from, shared)
}

as_summary.table <- function(object, ..., sampling = NULL, concentration = NULL) {
  refuse_extras(...)
  if (length(dim(object)) != 2) {
    refuse(
      "object", "Give a table with two dimensions, not ", length(dim(object)), ". Use margin.table() to sum over ",
      "others, or binom.test() for two counts."
    )
  }
  labels <- dimnames(object)
  if (anyNA(unlist(labels))) refuse("object", "The table counts NA as a category. Drop `useNA`, or name that level.")
  if (is.null(sampling)) {
    refuse(
      "sampling", 'Say what the design fixed, since it changes the answer: "joint" (the total), "rows", "columns", ',
      '"hypergeometric" (both margins) or "poisson" (nothing).'
    )
  }
  new_summary("contingency", table = matrix(object, nrow(object)), sampling = sampling, concentration = concentration)
}

as_summary.matrix <- function(object, ...) as_summary.table(object, ...)

as_summary.htest <- function(object, ...) {
  method <- trimws(object$method)
  recover <- switch(sub("^[0-9]+-sample (proportions test|test for .* proportions) .*", "prop.test", method),
    "Two Sample t-test" = two_sample_summary,
    "Kendall's rank correlation tau" = kendall_summary,
    "prop.test" = proportions_summary,
    "Comparison of Poisson rates" = rates_summary
  )
  if (!is.null(recover)) {
    return(recover(object, ...))
  }
  # The t of a t.test() is already measured from its `mu`, so the null effect size is 0 whatever `mu` was.
  summary <- switch(method,
    "One Sample t-test" = ,
    "Paired t-test" = new_summary(
      "t_test",
      t = object$statistic[[1]], n1 = object$parameter[[1]] + 1,
      design = if (method == "Paired t-test") "paired" else "one_sample", implied = side_of(object)
    ),
    "Pearson's product-moment correlation" = new_summary(
      "correlation",
      r = object$estimate[[1]], n = object$parameter[[1]] + 2, implied = side_of(object)
    ),
    "Exact binomial test" = new_summary(
      "binomial",
      successes = object$statistic[[1]], trials = object$parameter[[1]],
      implied = c(side_of(object), null_value = object$null.value[[1]])
    ),
    "Exact Poisson test" = new_summary(
      "poisson",
      events = object$statistic[[1]], exposure = object$parameter[[1]],
      implied = c(side_of(object), null_value = object$null.value[[1]])
    ),
    refuse("object", "No summary can be made from the test \"", method, "\". ", cure_for_test(method))
  )
  refuse_extras(...)
  summary
}

side_of <- function(test) list(alternative = chartr(".", "-", test$alternative))

two_sample_summary <- function(test, ..., n1 = NULL, n2 = NULL) {
  refuse_extras(...)
  total <- test$parameter[[1]] + 2
  if (is.null(n1) && is.null(n2)) {
    refuse("n1", "A t.test() keeps only the total of its groups, ", total, ". Pass their sizes as `n1` and `n2`.")
  }
  if (!is.numeric(c(n1, n2))) refuse("n1", "Give `n1` and `n2` as numbers.")
  n1 <- n1 %||% (total - n2)
  n2 <- n2 %||% (total - n1)
  if (!isTRUE(n1 + n2 == total)) {
    refuse("n1", "The test used ", total, " values, so `n1` and `n2` must add up to that. Count none that are NA.")
  }
  new_summary("t_test", t = test$statistic[[1]], n1 = n1[[1]], n2 = n2[[1]], implied = side_of(test))
}

cure_for_test <- function(method) {
  if (method == "Welch Two Sample t-test") {
    paste(
      "Its t and df leave out each group's size and spread. Give the groups themselves, as in",
      '`evidence("t_test", x = , y = , variances = "unequal")`, or their `mean1`, `sd1`, `n1`, `mean2`, `sd2` and `n2`.',
      'For a prior in raw units, give the difference as `evidence("estimate", estimate = , se = , df = , scale = )`.'
    )
  } else if (grepl("Spearman", method)) {
    'Its rho is neither Pearson\'s r nor Kendall\'s tau. For ranks, give the values, as in `evidence("kendall", x = , y = )`.'
  } else if (grepl("Wilcoxon rank sum", method)) {
    'Its W does not hold the order of the values. Give them, as in `evidence("mann_whitney", x = , y = )`.'
  } else if (grepl("Wilcoxon signed rank", method)) {
    'Its V does not hold the order of the values. Give them, as in `evidence("signed_rank", x = , y = , mu = )`.'
  } else if (grepl("McNemar", method)) {
    "Its counts are paired, so the table is no test of it. Give a binom.test() of the two discordant counts."
  } else if (grepl("given probabilities", method)) {
    'Give the counts, as in `evidence("multinomial", counts = , expected = )`.'
  } else if (grepl("Pearson's Chi-squared|Fisher's Exact", method)) {
    "Give the table of counts itself, with its `sampling`."
  } else {
    "Give a t.test(), cor.test(), binom.test(), prop.test() or poisson.test(), or a type and its fields."
  }
}
