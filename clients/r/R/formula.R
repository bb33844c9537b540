# A formula, or a fit, goes to the service as its model frame and the role of each column.

# The service reads these as missing values, unless `levels` lists them.
MISSING_LEVELS <- c("", ".", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL")

as_summary.formula <- function(object, ..., data = NULL, type = "linear_model") {
  if (!is_string(type)) refuse("type", 'Give the name of one data type, such as "t_test".')
  if (type != "linear_model") {
    return(formula_summary(type, object, data, ...))
  }
  model_summary(object, data, ...)
}

model_summary <- function(.formula, .data, ..., family = NULL, success = NULL, missing = NULL) {
  if (is.list(.data)) .data[] <- lapply(.data, without_labels)
  if (length(.formula) != 3) refuse("object", "Name the response before the `~`, or give a `type` that needs none.")
  terms <- stats::terms(.formula, specials = "Error", data = .data)
  if (!is.null(attr(terms, "specials")$Error)) {
    refuse("object", "Write random terms, as in `(1 | id)`, in place of Error(). Or give the aov() fit.")
  }
  check_intercept(terms, "object")
  strata <- Filter(function(each) called(each) == "strata", expressions_of(terms))
  outcome <- formula_outcome(terms, strata, .data, family_name(family), success, missing)
  design <- design_of(terms, names(strata))
  expressions <- design$variables[!duplicated(names(design$variables))]
  for (name in intersect(vapply(expressions, called, ""), c("cluster", "frailty", "tt", "offset"))) {
    refuse("object", "The models here take no ", name, "() in this place. Leave it out.")
  }
  sources <- unlist(lapply(expressions, transformed_column))
  recorded <- Map(function(each, name) if (name %in% names(sources)) as.name(sources[[name]]) else each, expressions, names(expressions))
  columns <- stats::as.formula(call("~", Reduce(function(sum, each) call("+", sum, each), recorded, 1)), environment(.formula))
  frame <- tryCatch(
    stats::model.frame(columns, .data, na.action = stats::na.pass),
    error = function(error) refuse("data", "The formula's variables cannot be read: ", conditionMessage(error))
  )
  if (length(unique(vapply(c(outcome$columns, frame), NROW, 0))) > 1) refuse("data", "The formula's variables differ in length.")
  others <- if (nrow(frame) == NROW(outcome$columns[[1]])) left_out_codes(frame, terms, .data)
  # Until it is sent, the column under a transformation goes by the transformation's name.
  frame[names(sources)] <- frame[sources]
  # A bare name states no role, so the service asks where its numbers could be levels. `log(x)` or `I(x)` is an amount.
  undecided <- names(Filter(is.name, expressions))
  frame_summary(frame, outcome, design$fixed, design$random, others, ..., missing = missing, .undecided = undecided, .sources = sources)
}

lm_frame_summary <- function(fit, ...) {
  check_plain_fit(fit, "object")
  fit_summary(fit$model, stats::terms(fit), fit$call, "gaussian", ...)
}

expressions_of <- function(terms) stats::setNames(as.list(attr(terms, "variables"))[-1], variable_names(terms))

# The fixed terms, the random ones, and the expressions of all their variables. `strata` names variables that are neither.
design_of <- function(terms, strata = NULL) {
  side <- function(expression) stats::terms(stats::as.formula(call("~", expression)))
  is_bar <- function(expression) called(expression) %in% c("|", "||")
  variables <- expressions_of(terms)[setdiff(variables_in(terms), strata)]
  bars <- Filter(is_bar, variables)
  variables <- Filter(Negate(is_bar), variables)
  is_in <- function(names) vapply(terms_of(terms), function(term) any(term %in% names), NA)
  is_interaction <- lengths(terms_of(terms)) > 1
  if (any(is_interaction & is_in(names(bars)))) refuse("object", "Add each random term on its own, as in `y ~ a + (1 + a | id)`.")
  if (any(is_interaction & is_in(strata))) refuse("object", "strata() cannot be in an interaction. Add it with `+`.")
  random <- list()
  for (bar in bars) {
    slopes <- side(bar[[2]])
    groups <- side(bar[[3]])
    check_lower_terms(terms_of(slopes))
    variables <- c(variables, expressions_of(slopes), expressions_of(groups))
    random <- c(random, lapply(terms_of(groups), random_term, terms_of(slopes), attr(slopes, "intercept")))
  }
  list(fixed = terms_of(terms)[!is_in(c(names(bars), strata))], random = random, variables = variables)
}

random_term <- function(group, slopes = list(), intercept = 1) list(group = group, slopes = slopes, intercept = intercept)

# Without its lower terms, R's interaction takes their place, and the service's does not.
check_lower_terms <- function(terms) {
  for (term in terms[lengths(terms) > 1]) {
    for (lower in lapply(term, setdiff, x = term)) {
      if (!any(vapply(terms, setequal, NA, lower))) {
        refuse(
          "object", "`", paste(term, collapse = ":"), "` needs its lower term `", paste(lower, collapse = ":"),
          "`. Cross the variables with `*`."
        )
      }
    }
  }
}

# `.others` are the columns left out. `.undecided` names the variables whose numbers could be levels or amounts.
# `.sources` has the column under each transformation that the service applies.
frame_summary <- function(.frame, .outcome, .fixed, .random, .others, ..., .undecided = NULL, .sources = NULL, factors = NULL,
                          covariates = NULL, missing = NULL, levels = NULL, variances = NULL) {
  refuse_extras(...)
  check_lower_terms(.fixed)
  check_levels(levels)
  groups <- unlist(lapply(.random, `[[`, "group"))
  with_effects <- unique(c(unlist(.fixed), unlist(lapply(.random, `[[`, "slopes"))))
  predictors <- as.character(union(with_effects, groups))
  absent <- setdiff(predictors, names(.frame))
  if (length(absent)) refuse("object", "The fit has kept no column `", absent[[1]], "`. Add it to the data, and fit again.")
  is_factor <- predictors %in% c(groups, factors, names(levels)) | vapply(.frame[predictors], is_categorical, NA)
  levels <- c(levels, .outcome$levels[setdiff(names(.outcome$levels), sent_name(names(levels)))])
  levels <- with_own_levels(levels, lapply(Filter(is.factor, .frame[with_effects]), droplevels), missing)
  columns <- Map(sent_column, .frame[predictors], predictors, is_factor, predictors %in% names(levels))
  names(columns) <- replace(sent_name(predictors), match(names(.sources), predictors), .sources)
  own <- .outcome$columns
  own <- Map(sent_column, own, names(own), vapply(own, is_categorical, NA), names(own) %in% sent_name(names(levels)))
  table <- c(own, columns, .others)
  table <- table[!duplicated(names(table))]
  new_summary(
    "linear_model",
    formula = formula_text(.outcome, .fixed, .random, names(.sources)), family = .outcome$family, success = .outcome$success,
    table = lapply(table, function(column) with_gaps(I(column))),
    factors = I(sent_name(union(predictors[is_factor], factors))),
    covariates = I(sent_name(union(setdiff(predictors[!is_factor], c(.undecided, names(.sources))), covariates))),
    levels = if (length(levels)) stats::setNames(levels, sent_name(names(levels))),
    missing = as_array(missing), variances = variances
  )
}

sent_column <- function(column, name, is_factor, has_levels) {
  if (NCOL(column) != 1) refuse("object", "`", name, "` has several columns. Write a term for each, as in `x + I(x^2)`.")
  column <- without_labels(column)
  if (!is_factor) {
    if (!is.numeric(column)) refuse("object", "`", name, "` is a ", class(column)[[1]], ". Use as.numeric() or factor().")
    return(as.double(column))
  }
  labels <- as.character(column)
  odd <- labels[!is.na(column) & (is.na(labels) | trimws(labels) %in% if (has_levels) "" else MISSING_LEVELS)]
  if (length(odd)) {
    refuse("object", "`", name, "` has a level \"", odd[[1]], "\", which reads as missing. Rename it, or make it an NA.")
  }
  replace(labels, is.na(column), NA)
}

# A name cannot hold backquotes, and ` + ` and `:` join the names of terms.
sent_name <- function(names) gsub(":", ".", gsub(" + ", "+", gsub("`", "", names), fixed = TRUE), fixed = TRUE)

quoted_name <- function(names) ifelse(grepl("^[A-Za-z][A-Za-z0-9._]*$", names), names, paste0("`", sent_name(names), "`"))

formula_text <- function(outcome, fixed, random, transformed) {
  term <- function(names) paste(ifelse(names %in% transformed, names, quoted_name(names)), collapse = ":")
  bars <- vapply(random, function(each) {
    sprintf("(%s | %s)", paste(c(each$intercept, vapply(each$slopes, term, "")), collapse = " + "), term(each$group))
  }, "")
  paste(outcome$text, "~", paste(c(if (length(fixed)) vapply(fixed, term, "") else 1, outcome$terms, bars), collapse = " + "))
}
