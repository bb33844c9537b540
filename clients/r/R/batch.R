ROWS_IN_A_REQUEST <- 20000

evidence_batch <- function(data, type = unique(as.character(data[["type"]])), ..., columns = NULL, set = NULL,
                           given = NULL, service = evidence_service()) {
  if (!is.data.frame(data)) refuse("data", "Give a data frame, with one summary in each row.")
  if (!is_string(type)) refuse("type", 'Give the one data type of all the rows, as in `evidence_batch(df, "t_test")`.')
  arguments <- sort_arguments(...)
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
  failed <- which(!is.na(results$problem))
  if (length(failed)) {
    warning(warningCondition(class = "bayesevidence_failed_rows", codes = unique(results$problem_code[failed]), sprintf(
      "No result for %d of %d rows; see `problem`. Row %d: %s",
      length(failed), nrow(data), failed[[1]], results$problem[[failed[[1]]]]
    )))
  }
  data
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
