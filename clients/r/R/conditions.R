# Every error of this package has the class `bayesevidence_error`, and one more that says what went wrong.
fail <- function(kind, message, ...) {
  stop(errorCondition(message, ..., class = paste0("bayesevidence_", c(kind, "error"))))
}

# Input that is turned down here, before any request.
refuse <- function(field, ...) {
  detail <- paste0(...)
  fail("refused", paste0("`", field, "`: ", detail), errors = data.frame(field, detail, code = "invalid"), codes = "invalid")
}

refuse_extras <- function(...) {
  if (...length()) {
    name <- c(names(list(...)), "")[[1]]
    refuse(if (nzchar(name)) name else "...", "This argument has no use here. Check its name, or leave it out.")
  }
}

# A JSON pointer, as R would write it: "/hypotheses/0/prior" is "hypotheses[[1]]$prior".
field_of <- function(pointer) {
  steps <- strsplit(pointer, "/", fixed = TRUE)[[1]][-1]
  steps <- gsub("~0", "~", gsub("~1", "/", steps, fixed = TRUE), fixed = TRUE)
  is_index <- grepl("^[0-9]+$", steps)
  steps[is_index] <- sprintf("[[%.0f]]", as.numeric(steps[is_index]) + 1)
  steps[!is_index] <- sprintf("$%s", steps[!is_index])
  if (length(steps)) sub("^[$]", "", paste(steps, collapse = "")) else "request"
}

fail_with_problem <- function(response) {
  status <- httr2::resp_status(response)
  if (!identical(httr2::resp_content_type(response), "application/problem+json")) {
    fail("http", paste0("The server answered with HTTP ", status, ". Check BAYESEVIDENCE_URL."), status = status)
  }
  problem <- from_json(response)
  errors <- data.frame(
    field = vapply(problem$errors, function(each) field_of(each$pointer), ""),
    detail = vapply(problem$errors, function(each) each$detail, ""),
    code = vapply(problem$errors, function(each) each$code, "")
  )
  lines <- c(
    paste0(problem$title, "."),
    if (nrow(errors)) paste0("* `", errors$field, "`: ", errors$detail) else problem$detail,
    if (any(startsWith(errors$field, "columns"))) {
      paste(
        'In R, map a column with `columns = c(FIELD = "NAME")`, pass one through with `columns = c(NAME = NA)`,',
        "and give a field to every row with `set = list(FIELD = VALUE)`."
      )
    },
    if (status == 401) "Set BAYESEVIDENCE_KEY, or pass `service = evidence_service(key = )`."
  )
  kind <- chartr("-", "_", sub(".*:", "", problem$type))
  fail(kind, paste(lines, collapse = "\n"), status = status, errors = errors, codes = unique(errors$code), faults = problem$errors)
}
