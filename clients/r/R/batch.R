ROWS_IN_A_REQUEST <- 20000

evidence_batch <- function(data, type = unique(as.character(data[["type"]])), ..., columns = NULL, set = NULL,
                           given = NULL, find = FALSE, service = evidence_service()) {
  arguments <- sort_arguments(...)
  has_observations <- any(c("formula", "outcomes") %in% names(arguments$data))
  if (isTRUE(find) || has_observations) {
    do.call(refuse_extras, compact(list(columns = columns, set = set, given = given)))
    if (missing(type)) type <- if (isTRUE(find)) "reported" else "linear_model"
    if (!is_string(type)) refuse("type", 'Give the name of one data type, and then any formula.')
    return(with_failures_noted((if (isTRUE(find)) text_batch else observations_batch)(data, type, arguments, service)))
  }
  if (!is.data.frame(data)) refuse("data", "Give a data frame, with one summary in each row.")
  if (!is_string(type)) refuse("type", 'Give the one data type of all the rows, as in `evidence_batch(df, "t_test")`.')
  set <- c(as.list(set), arguments$data[names(arguments$data) == "variances"])
  for (name in setdiff(names(arguments$data), c("variances", "missing"))) {
    refuse(name, "This argument has no use here. To give a field to every row, use `set = list(", name, " = )`.")
  }
  request <- c(list(type = type), earlier_data(given), question_of(arguments))
  request$missing <- as_array(arguments$data[["missing"]])
  if (length(set)) {
    if (!is_named(set)) refuse("set", 'Name each value by its field, as in `list(design = "paired")`.')
    request$set <- as.list(set)
  }
  if (length(columns)) {
    if (!is_named(columns)) refuse("columns", 'Name each column by its field, as in `c(t = "t_value")`.')
    request$columns <- lapply(columns, function(name) if (is.null(name) || anyNA(name)) JSON_NULL else name)
  }
  results <- batch_results(data, request, service)
  # As in the service, an earlier answer gets new results, and a column of the user's own is kept under another name.
  taken <- which(names(data) %in% names(results))
  if (2 * length(taken) <= length(results)) names(data)[taken] <- sprintf("%s (column %d)", names(data)[taken], taken)
  for (name in names(results)) data[[name]] <- results[[name]]
  with_failures_noted(data)
}

with_failures_noted <- function(results) {
  failed <- which(!is.na(results$problem))
  if (length(failed)) {
    warning(warningCondition(class = "bayesevidence_failed_rows", codes = unique(results$problem_code[failed]), sprintf(
      "No result for %d of %d rows; see `problem`. Row %d: %s",
      length(failed), nrow(results), failed[[1]], results$problem[[failed[[1]]]]
    )))
  }
  results
}

observations_batch <- function(data, type, arguments, service) {
  if (!is.data.frame(data)) refuse("data", "Give a data frame, with one observation in each row.")
  fields <- arguments$data
  formula <- fields[["formula"]]
  if (is_string(formula)) formula <- stats::as.formula(formula, globalenv())
  fields$family <- family_name(fields[["family"]])
  by <- fields[["by"]]
  for (name in setdiff(by, names(data))) refuse("by", "The data frame has no column `", name, "`.")
  outcomes <- matching_names(names(data), fields[["outcomes"]])
  observed <- observations_of(type, formula, data, fields[["missing"]], fields[["levels"]], outcomes, by, fields[["family"]])
  fields <- lapply(fields[setdiff(names(fields), c("formula", "levels"))], as_labels)
  for (name in intersect(names(fields), c("outcomes", "by", "groups", "missing", "factors", "covariates"))) {
    fields[[name]] <- as_array(fields[[name]])
  }
  names(observed)[names(observed) == "table"] <- "rows"
  request <- c(list(type = type), observed, fields, question_of(arguments))
  results <- new_rows_frame(ask(service, "batch", request))
  # A correlation matrix has a chart, so it keeps its request for save_chart().
  if (is.null(formula)) structure(results, analysis = "batch", request = request) else results
}

# The names that are listed, or that match a pattern with `*`, `?` and `[a-z]`.
matching_names <- function(names, patterns) {
  expressions <- gsub("([.+^$(){}|\\\\])", "\\\\\\1", setdiff(patterns, names))
  expressions <- gsub("[!", "[^", gsub("*", ".*", chartr("?", ".", expressions), fixed = TRUE), fixed = TRUE)
  matches <- lapply(sprintf("(?s)^%s$", expressions), grepl, names, perl = TRUE)
  names[Reduce(`|`, matches, names %in% patterns)]
}

text_batch <- function(text, type, arguments, service) {
  if (!is.character(text) || anyNA(text)) refuse("data", "Give the text as a string, or as the lines that readLines() gives.")
  do.call(refuse_extras, arguments$data, quote = TRUE)
  query <- c(list(type = type, find = "true"), lapply(question_of(arguments), to_json))
  path <- paste0("/v1/batch?", paste0(names(query), "=", vapply(query, utils::URLencode, "", TRUE, TRUE), collapse = "&"))
  new_rows_frame(from_json(perform(service, path, paste(text, collapse = "\n"))))
}

# An answer whose rows are the service's own: the columns that say what each row is, and then its results.
new_rows_frame <- function(answer) {
  results <- rows_frame(answer$rows, answer$comparison$numerator %||% NA)
  names <- unique(unlist(lapply(answer$rows, names)))
  own <- sapply(setdiff(names, names(results)), simplify = FALSE, function(name) {
    unlist(lapply(answer$rows, function(row) row[[name]] %||% NA))
  })
  list2DF(c(own, results))[union(names, names(results))]
}

batch_results <- function(data, request, service) {
  # The service says which columns it reads from their names, and from which of them hold numbers. A 1 stands in for
  # those numbers, so the columns that it does not read never leave R.
  names <- setdiff(names(data), c("", NA))
  if (!length(names)) refuse("data", "The data frame has no named columns. Add one for each field.")
  header <- list2DF(sapply(names, function(name) if (holds_numbers(data[[name]])) 1 else NA, simplify = FALSE))
  plan <- ask(service, "batch", c(request, list(rows = header)))
  used <- unlist(plan$columns$used)
  if (is.null(used)) refuse("columns", "No column is a field of `", request$type, "`. ", plan$rows[[1]]$problem)
  fields <- list2DF(sapply(used, field_column, data = data, simplify = FALSE))
  request$columns <- plan$columns$fields

  blocks <- split(seq_len(nrow(data)), (seq_len(nrow(data)) - 1) %/% ROWS_IN_A_REQUEST)
  numerator <- plan$comparison$numerator
  results <- lapply(unname(blocks), function(rows) {
    rows_frame(ask(service, "batch", c(request, list(rows = fields[rows, , drop = FALSE])))$rows, numerator)
  })
  do.call(rbind, c(list(rows_frame(list(), numerator)), results))
}

is_text <- function(column) is.character(column) || is.factor(column)

holds_numbers <- function(column) {
  if (is_text(column)) column <- suppressWarnings(as.double(as.character(utils::head(column, 1000))))
  is.numeric(column) && !all(is.na(column))
}

field_column <- function(name, data) {
  if (sum(names(data) %in% name) > 1) refuse(name, "Two columns have this name. Rename one.")
  column <- without_labels(data[[name]])
  if (NCOL(column) != 1 || !(is.numeric(column) || is.logical(column) || is_text(column))) {
    refuse(name, "This column is a ", class(column)[[1]], ". Convert it to numbers, or set it aside with `columns`.")
  }
  if (!is.numeric(column)) {
    return(as.vector(column))
  }
  # JSON has no Inf. The largest double is past every limit, so its row gets a `problem` that states the range.
  pmax(pmin(as.double(column), .Machine$double.xmax), -.Machine$double.xmax)
}

rows_frame <- function(rows, numerator) {
  frame <- cbind(
    frame_of(rows, numeric = c("bayes_factor", "log_bayes_factor", "posterior_probability")),
    frame_of(rows, c("favors", "strength"), "numerical_error"),
    frame_of(rows, c("problem", "problem_code", "read_as"))
  )
  good <- is.na(frame$problem)
  frame$log_bayes_factor[good] <- log_or_limit(frame$log_bayes_factor[good], frame$favors[good], numerator)
  frame$bayes_factor <- ratio_or_limit(frame$bayes_factor, frame$log_bayes_factor)
  frame
}
