# The columns of a data frame, as the service should see them.

# A labelled vector from haven keeps the number of a declared missing value, such as 999, which only is.na() reveals.
without_labels <- function(column) {
  if (inherits(column, "haven_labelled")) replace(as.vector(unclass(column)), is.na(column), NA) else column
}

as_numbers <- function(column) as.double(without_labels(column))

# The columns of `data` that a formula leaves out, in the rows of its model frame. Each is sent as codes, which say
# only which rows share a value. From those the service checks that the rows are independent.
left_out_codes <- function(frame, formula, data) {
  if (!is.data.frame(data)) {
    return(list())
  }
  codes_of_columns(data, c(all.vars(formula), sent_name(names(frame))), match(rownames(frame), rownames(data)))
}

codes_of_columns <- function(data, used, rows) {
  names <- setdiff(names(data), c(used, "", NA))
  columns <- Filter(function(column) is.atomic(column) && NCOL(column) == 1, as.list(data)[names])
  codes <- lapply(columns, function(column) {
    column <- without_labels(column)[rows]
    match(column, unique(column[!is.na(column)]))
  })
  Filter(function(column) anyDuplicated(column, incomparables = NA) > 0, codes)
}

# A fit keeps only its own variables. The others are looked up again, and count only if the response is unchanged.
left_out_of_fit <- function(frame, formula, call) {
  tryCatch(error = function(error) list(), {
    data <- eval(call$data, environment(formula))
    cells <- function(response) unname(as.matrix(if (is.factor(response)) response else unclass(without_labels(response))))
    response <- cells(suppressWarnings(eval(formula[[2]], data, environment(formula))))
    is_same <- isTRUE(all.equal(c(response[match(rownames(frame), rownames(data)), ]), c(cells(frame[[1]]))))
    others <- if (is_same) left_out_codes(frame, formula, data) else list()
    others[setdiff(names(others), c(all.vars(call$weights), all.vars(call$offset)))]
  })
}
