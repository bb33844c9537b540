# A formula, or a fit, goes to the service as its model frame and the role of each column.

# The service reads these as missing values, unless `levels` lists them.
MISSING_LEVELS <- c("", ".", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL")

as_summary.formula <- function(object, ..., data = NULL, type = "linear_model") {
  if (!is_string(type)) refuse("type", 'Give the name of one data type, such as "t_test".')
  if (type != "linear_model") {
    return(formula_summary(type, object, data, ...))
  }
  if (is.list(data)) data[] <- lapply(data, without_labels)
  if (length(object) != 3) refuse("object", "Name the response before the `~`, or give a `type` that needs none.")
  terms <- stats::terms(object, specials = "Error", data = data)
  if (!is.null(attr(terms, "specials")$Error)) {
    refuse("object", "Write random terms, as in `(1 | id)`, in place of Error(). Or give the aov() fit.")
  }
  check_formula(terms, NULL, "object")
  design <- design_of(terms)
  expressions <- c(stats::setNames(list(object[[2]]), deparse1(object[[2]])), design$variables)
  sources <- unlist(lapply(expressions[!duplicated(names(expressions))], transformed_column))
  recorded <- Map(function(each, name) if (name %in% names(sources)) as.name(sources[[name]]) else each, expressions, names(expressions))
  variables <- c(recorded[[1]], Reduce(function(sum, each) call("+", sum, each), recorded[-1], 1))
  columns <- stats::as.formula(as.call(c(as.name("~"), variables)), environment(object))
  frame <- tryCatch(
    stats::model.frame(columns, data, na.action = stats::na.pass),
    error = function(error) refuse("data", "The formula's variables cannot be read: ", conditionMessage(error))
  )
  others <- left_out_codes(frame, columns, data)
  # Until it is sent, the column under a transformation goes by the transformation's name.
  frame[names(sources)] <- frame[sources]
  frame <- frame[unique(names(expressions))]
  # A bare name states no role, so the service asks where its numbers could be levels. `log(x)` or `I(x)` is an amount.
  undecided <- names(Filter(is.name, design$variables))
  frame_summary(frame, design$fixed, design$random, others, ..., .undecided = undecided, .sources = sources)
}

as_summary.merMod <- function(object, ...) {
  if (!inherits(object, "lmerMod")) refuse_family(object, "object")
  terms <- stats::terms(stats::formula(object))
  check_formula(terms, stats::getCall(object), "object")
  check_weights(stats::weights(object), "object")
  design <- design_of(terms)
  frame <- stats::model.frame(object)
  check_contrasts(attr(stats::model.matrix(object), "contrasts"))
  frame_summary(frame, design$fixed, design$random, left_out_of_fit(frame, terms, stats::getCall(object)), ...)
}

lm_frame_summary <- function(fit, ...) {
  check_plain_fit(fit, "object")
  terms <- stats::terms(fit)
  frame_summary(fit$model, terms_of(terms), list(), left_out_of_fit(fit$model, terms, fit$call), ...)
}

# The fixed terms, the random ones, and the expressions of all their variables.
design_of <- function(terms) {
  expressions <- function(terms) stats::setNames(as.list(attr(terms, "variables"))[-1], variable_names(terms))
  side <- function(expression) stats::terms(stats::as.formula(call("~", expression)))
  is_bar <- function(expression) is.call(expression) && deparse1(expression[[1]]) %in% c("|", "||")
  variables <- expressions(terms)[variables_in(terms)]
  bars <- Filter(is_bar, variables)
  variables <- Filter(Negate(is_bar), variables)
  fixed <- Filter(function(term) !any(term %in% names(bars)), terms_of(terms))
  if (length(fixed) + length(bars) != length(labels(terms))) {
    refuse("object", "Add each random term on its own, as in `y ~ a + (1 + a | id)`.")
  }
  random <- list()
  for (bar in bars) {
    slopes <- side(bar[[2]])
    groups <- side(bar[[3]])
    check_lower_terms(terms_of(slopes))
    variables <- c(variables, expressions(slopes), expressions(groups))
    random <- c(random, lapply(terms_of(groups), random_term, terms_of(slopes), attr(slopes, "intercept")))
  }
  list(fixed = fixed, random = random, variables = variables)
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
frame_summary <- function(.frame, .fixed, .random, .others, ..., .undecided = NULL, .sources = NULL, factors = NULL,
                          covariates = NULL, missing = NULL, levels = NULL, variances = NULL) {
  refuse_extras(...)
  if (!length(.fixed)) refuse("object", "The model has no predictors. Add some, or use t.test() to test a mean.")
  check_response(.frame[[1]], "object")
  check_lower_terms(.fixed)
  check_levels(levels)
  groups <- unlist(lapply(.random, `[[`, "group"))
  with_effects <- unique(c(unlist(.fixed), unlist(lapply(.random, `[[`, "slopes"))))
  predictors <- union(with_effects, groups)
  absent <- setdiff(predictors, names(.frame))
  if (length(absent)) refuse("object", "The fit has kept no column `", absent[[1]], "`. Add it to the data, and fit again.")
  is_factor <- predictors %in% c(groups, factors, names(levels)) | vapply(.frame[predictors], is_categorical, NA)
  levels <- with_own_levels(levels, lapply(Filter(is.factor, .frame[with_effects]), droplevels), missing)
  columns <- c(
    list(as_numbers(.frame[[1]])), Map(sent_column, .frame[predictors], predictors, is_factor, predictors %in% names(levels))
  )
  outcome <- names(.frame)[[1]]
  names(columns) <- sent_name(c(outcome, predictors))
  names(columns)[match(names(.sources), c(outcome, predictors))] <- .sources
  table <- c(columns[!duplicated(names(columns))], .others)
  new_summary(
    "linear_model",
    formula = formula_text(outcome, .fixed, .random, names(.sources)),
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

formula_text <- function(outcome, fixed, random, transformed) {
  term <- function(names) {
    is_plain <- names %in% transformed | grepl("^[A-Za-z][A-Za-z0-9._]*$", names)
    paste(ifelse(is_plain, names, paste0("`", sent_name(names), "`")), collapse = ":")
  }
  bars <- vapply(random, function(each) {
    sprintf("(%s | %s)", paste(c(each$intercept, vapply(each$slopes, term, "")), collapse = " + "), term(each$group))
  }, "")
  paste(term(outcome), "~", paste(c(vapply(fixed, term, ""), bars), collapse = " + "))
}
