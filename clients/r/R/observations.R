# A data frame and a formula, as the service takes them for a simple test or a batch. The service reduces the rows.

# The calls that only arrange variables, on each side of a formula. On the left, `after - before` is arithmetic.
FORMULA_SYNTAX <- list(left = c("Pair", "cbind", "Surv"), right = c("+", "-", "*", "/", ":", "^", "%in%", "|", "||", "(", "offset", "strata"))
TRANSFORMATIONS <- c("log", "log10", "log2", "log1p", "sqrt", "scale")

# The column under a transformation that the service applies itself, or NULL. The service must see the values as they
# were recorded, to find codes for missing values and to name a row that is out of the function's range.
transformed_column <- function(expression) {
  if (!is.call(expression) || length(expression) != 2 || !is.null(names(expression))) {
    return(NULL)
  }
  name <- all.vars(expression)[1]
  if (is.na(name)) {
    return(NULL)
  }
  known <- c(lapply(TRANSFORMATIONS, function(each) call(each, as.name(name))), call("I", call("^", as.name(name), 2)))
  if (any(vapply(known, identical, NA, expression)) && identical(sent_name(name), name)) name
}

# The formula as the service reads it, and the expression of each column that it names. R evaluates any other call.
sent_formula <- function(formula) {
  expressions <- list()
  rewrite <- function(part, syntax) {
    if (is.numeric(part)) {
      return(part)
    }
    if (is.call(part) && deparse1(part[[1]]) %in% syntax) {
      return(as.call(c(part[[1]], lapply(as.list(part)[-1], rewrite, syntax))))
    }
    column <- transformed_column(part)
    name <- column %||% sent_name(deparse1(part))
    expressions[[name]] <<- if (is.null(column)) part else as.name(column)
    if (is.null(column)) as.name(name) else part
  }
  sides <- Map(rewrite, as.list(formula)[-1], utils::tail(FORMULA_SYNTAX, length(formula) - 1))
  list(text = deparse1(as.call(c(as.name("~"), sides)), backtick = TRUE), expressions = expressions)
}

# The `formula`, `table` and `levels` of a summary. A batch also needs the values of its `outcomes` and `by` columns.
observations_of <- function(type, formula, data, missing = NULL, levels = NULL, outcomes = NULL, by = NULL, family = NULL) {
  check_levels(levels)
  if (is.table(data)) data <- as.data.frame(data)
  if (is.list(data)) data[] <- lapply(data, without_labels)
  sent <- if (!is.null(formula)) sent_formula(formula)
  columns <- tryCatch(
    lapply(sent$expressions, eval, data, environment(formula)),
    error = function(error) refuse("data", "The formula's variables cannot be read: ", conditionMessage(error))
  )
  outcomes <- setdiff(outcomes, c(names(columns), all.vars(formula), by))
  columns <- c(columns, as.list(data)[c(outcomes, setdiff(by, names(columns)))])
  if (length(unique(vapply(columns, NROW, 0))) > 1) refuse("data", "The formula's variables differ in length.")
  # Subjects have no order to keep. After a correlation's bar come its controls, which the service must know for factors.
  subjects <- if (!type %in% c("correlation", "kendall")) names_after_bars(formula)
  # Stated levels are ranked in their order, so a factor that has none must not state its alphabetical one.
  ranked <- if (!is.null(formula)) {
    switch(family %||% type,
      kendall = names(columns),
      mann_whitney = ,
      ordinal = c(if (length(formula) == 3) names(columns)[[1]], outcomes)
    )
  }
  factors <- c(
    Filter(is.factor, columns[setdiff(names(columns), c(subjects, outcomes, by, ranked))]),
    Filter(is.ordered, columns[setdiff(ranked, by)])
  )
  # Where one column is tallied, a level with no rows is a count of 0.
  if (!type %in% c("binomial", "multinomial")) factors <- lapply(factors, droplevels)
  levels <- with_own_levels(levels, factors, missing)
  table <- Map(sent_column, columns, names(columns), vapply(columns, is_categorical, NA), names(columns) %in% names(levels))
  if (is.data.frame(data) && all(lengths(table) == nrow(data))) {
    table <- c(table, codes_of_columns(data, c(all.vars(formula), names(table)), seq_len(nrow(data))))
  }
  compact(list(
    formula = sent$text, table = lapply(table, function(column) with_gaps(I(column))), levels = if (length(levels)) levels
  ))
}

names_after_bars <- function(part) {
  if (!is.call(part)) {
    return(NULL)
  }
  if (deparse1(part[[1]]) %in% c("|", "||")) all.vars(part[[3]]) else unlist(lapply(as.list(part)[-1], names_after_bars))
}

check_levels <- function(levels) {
  if (length(levels) && !(is.list(levels) && is_named(levels))) {
    refuse("levels", 'Give a named list, as in `list(dose = c("low", "high"))`.')
  }
}

# The stated levels, and then those of each factor, in its own order.
with_own_levels <- function(levels, factors, missing) {
  own <- lapply(factors, function(column) setdiff(base::levels(column), c(missing, NA)))
  own <- own[lengths(own) > 1]
  lapply(c(levels, own[setdiff(names(own), names(levels))]), as_array)
}

formula_summary <- function(.type, .formula, .data, ..., missing = NULL, levels = NULL, groups = NULL, success = NULL) {
  observed <- observations_of(.type, .formula, .data, missing, levels)
  fields <- list(missing = as_array(missing), groups = as_array(as_labels(groups)), success = as_labels(success), ...)
  summary <- do.call(new_summary, c(list(.type), observed, fields), quote = TRUE)
  if (!is.null(summary[["expected"]])) summary$expected <- by_name(summary$expected, summary, "expected")
  summary
}

# Logical columns are sent as the text of their labels, so values that name those labels are too.
as_labels <- function(values) if (is.factor(values) || is.logical(values)) as.character(values) else values
