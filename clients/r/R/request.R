TEST_FIELDS <- c(
  "null_value", "alternative", "scale", "prior", "null_interval", "units", "prior_odds",
  "model_prior", "random_scale", "random_slopes", "covariate_scale", "keep", "pairs", "intercept", "unit", "moderator_scale"
)
# These describe the default pair of hypotheses, so hypotheses of the user's own replace them.
PAIR_FIELDS <- c("null_value", "alternative")
# With two columns or more, this is within the limits of a table.
MOST_CELLS_OF_A_FIT <- 200000

# Sorts the `...` of a call into what is asked and what describes the `data`.
sort_arguments <- function(...) {
  arguments <- compact(named_arguments(...))
  if (length(arguments) && !is_named(arguments)) refuse("...", "Name every argument after the first, as in `n1 = 20`.")
  is_test <- names(arguments) %in% TEST_FIELDS
  test <- c(arguments[["test"]], arguments[is_test])
  twice <- c(names(arguments)[duplicated(names(arguments))], names(test)[duplicated(names(test))])
  if (length(twice)) refuse(twice[[1]], "This is given twice. Give it once.")
  if (!is.null(test[["keep"]])) test$keep <- as_array(test$keep)
  list(
    test = test,
    hypotheses = named_priors(arguments[["hypotheses"]], "hypotheses"),
    compare = pairs_of(arguments[["compare"]]),
    confirm = as_array(arguments[["confirm"]]),
    data = arguments[!is_test & !names(arguments) %in% c("test", "hypotheses", "compare", "confirm")]
  )
}

# A formula needs no name, as in `evidence("t_test", y ~ group, data = frame)`.
named_arguments <- function(...) {
  arguments <- list(...)
  names <- names(arguments) %||% character(length(arguments))
  stats::setNames(arguments, replace(names, names == "" & vapply(arguments, inherits, NA, "formula"), "formula"))
}

is_named <- function(values) !is.null(names(values)) && all(nzchar(names(values)))

named_priors <- function(entries, field) {
  if (is.null(entries)) {
    return(NULL)
  }
  is_wire_form <- function(entry) is.list(entry) && !is.null(entry[["name"]])
  if (is.null(names(entries)) && all(vapply(entries, is_wire_form, NA))) {
    return(entries)
  }
  if (!identical(class(entries), "list") || !is_named(entries)) {
    refuse(field, "Give a named list, as in `list(null = prior_point(0), effect = prior_normal(0.3, 0.1))`.")
  }
  unname(Map(function(name, entry) {
    if (is.character(entry)) entry <- hypothesis(terms = entry)
    if (!is.list(entry)) refuse(paste0(field, "$", name), "Give a prior, such as `prior_point(0)`, or a `hypothesis()`.")
    c(list(name = name), if (is.null(entry[["type"]])) entry else hypothesis(entry))
  }, names(entries), entries))
}

pairs_of <- function(compare) {
  if (is.null(compare)) {
    return(NULL)
  }
  if (!is.list(compare) || "numerator" %in% names(compare)) compare <- list(compare)
  lapply(unname(compare), function(pair) {
    if (length(pair) != 2) {
      refuse(
        "compare", 'Give a pair of names, as in `c("H1", "H0")`, or a list of pairs. For sets, name the sides, as in ',
        '`list(numerator = c("H1", "H2"), denominator = "H0")`.'
      )
    }
    if (!any(names(pair) %in% c("numerator", "denominator"))) names(pair) <- c("numerator", "denominator")
    as.list(pair)
  })
}

# What is asked: the user's arguments, and then what the converted tests imply.
question_of <- function(arguments, summaries = list()) {
  test <- arguments$test
  hypotheses <- arguments$hypotheses
  implied <- implied_by(summaries)
  for (field in setdiff(names(implied), c(names(test), if (!is.null(hypotheses)) PAIR_FIELDS))) {
    values <- unique(implied[names(implied) == field])
    if (length(values) > 1) refuse(field, "The tests differ in this. Pass the one that you mean.")
    test[[field]] <- values[[1]]
  }
  compact(list(
    test = if (length(test)) as.list(test), hypotheses = hypotheses, compare = arguments$compare,
    confirm = arguments$confirm
  ))
}

implied_by <- function(summaries) do.call(c, lapply(unname(summaries), attr, "implied"))

summary_from <- function(object, fields) do.call(as_summary, c(list(object), fields), quote = TRUE)

# The request for one summary, which goes under `key`.
request_for <- function(key, object, arguments, given = NULL) {
  if (inherits(object, "aovlist")) { # its slopes go into the formula
    arguments$data$random_slopes <- arguments$test[["random_slopes"]]
    arguments$test$random_slopes <- NULL
  }
  summary <- summary_from(object, arguments$data)
  # Cells would hide the rows from the service's checks. They stay only where rows cannot be sent.
  if (inherits(object, "lm") && summary$type == "anova" && key == "data" && is.null(given)) {
    rows <- do.call(lm_frame_summary, c(list(object), arguments$data), quote = TRUE)
    if (sum(lengths(rows$table)) <= MOST_CELLS_OF_A_FIT) summary <- rows
  }
  if (!is.null(arguments$hypotheses)) arguments$hypotheses <- lapply(arguments$hypotheses, with_matched_proportions, summary)
  c(stats::setNames(list(summary), key), earlier_data(given), question_of(arguments, list(summary)))
}

earlier_data <- function(given) if (!is.null(given)) list(given = as_summary(given))
