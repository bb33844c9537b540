`%||%` <- function(value, fallback) if (is.null(value)) fallback else value

compact <- function(fields) Filter(Negate(is.null), fields)

JSON_NULL <- quote(null)

# Marks a vector as a JSON array, whatever its length.
as_array <- function(values) if (is.null(values) || is.list(values)) values else I(values)

# Marks raw observations, in which an NA is sent as a null for the service to drop and count.
with_gaps <- function(values) if (is.atomic(values) && !is.null(values)) structure(values, has_gaps = TRUE) else values

# jsonlite writes at most 15 digits in some versions, even with `digits = NA`, and a double needs 17.
to_json <- function(value, path = NULL) {
  if (identical(value, JSON_NULL)) {
    return("null")
  }
  value <- without_labels(value)
  if (is.data.frame(value)) {
    return(json_array(json_rows(value)))
  }
  if (is.matrix(value)) {
    return(json_array(apply(value, 1, function(row) to_json(I(row), path))))
  }
  if (is.list(value)) {
    value <- compact(value)
    if (is.null(names(value))) {
      paths <- sprintf("%s[[%d]]", path, seq_along(value))
      return(json_array(unlist(Map(to_json, value, paths))))
    }
    paths <- if (is.null(path)) names(value) else sprintf("%s$%s", path, names(value))
    members <- sprintf("%s:%s", json_values(names(value)), unlist(Map(to_json, value, paths)))
    return(paste0("{", paste(members, collapse = ","), "}"))
  }
  if (!is.atomic(value)) refuse(path, "Give numbers or text, not a ", class(value)[[1]], ".")
  # The service reads null as an absent field, so an NA in `n2` would make a one-sample test.
  if (anyNA(value) && is.null(attr(value, "has_gaps"))) refuse(path, "This has an NA. Remove it, or leave the field out.")
  if (length(value) == 1 && !inherits(value, "AsIs")) json_values(value) else json_array(json_values(value))
}

json_array <- function(items) paste0("[", paste(items, collapse = ","), "]")

json_values <- function(values) {
  if (is.numeric(values)) {
    text <- sprintf("%.17g", as.double(values))
    text[is.infinite(values)] <- sprintf('"%s"', text[is.infinite(values)])
  } else if (is.logical(values)) {
    text <- ifelse(values, "true", "false")
  } else {
    values <- as.character(values)
    distinct <- unique(values)
    text <- vapply(distinct, jsonlite::toJSON, "", auto_unbox = TRUE, USE.NAMES = FALSE)[match(values, distinct)]
  }
  replace(text, is.na(values), "null")
}

json_rows <- function(frame) {
  members <- Map(function(key, column) sprintf("%s:%s", key, json_values(without_labels(column))), json_values(names(frame)), frame)
  sprintf("{%s}", do.call(paste, c(unname(members), sep = ",")))
}

from_json <- function(response) jsonlite::parse_json(httr2::resp_body_string(response, "UTF-8"))

# What a null stands for depends on the field, so the caller says.
numbers <- function(values, null = NA_real_) {
  values[lengths(values) == 0] <- null
  as.double(unlist(values))
}

number_column <- function(records, name, null = NA_real_) numbers(lapply(records, `[[`, name), null)

text_column <- function(records, name) vapply(records, function(record) record[[name]] %||% NA_character_, "")

# A data frame of the named fields: first those that are text, and then the numbers.
frame_of <- function(records, text = NULL, numeric = NULL) {
  list2DF(c(
    sapply(text, text_column, records = records, simplify = FALSE),
    sapply(numeric, number_column, records = records, simplify = FALSE)
  ))
}

# A ratio is null where it overflows, or where it has no finite log.
ratio_or_limit <- function(ratio, log_ratio) replace(ratio, is.na(ratio), exp(log_ratio[is.na(ratio)]))

# A log ratio is null where the data rule out one side, or both.
log_or_limit <- function(log_ratio, favors, numerator) {
  limit <- ifelse(is.na(favors), NaN, ifelse(favors == numerator, Inf, -Inf))
  replace(log_ratio, is.na(log_ratio), limit[is.na(log_ratio)])
}
