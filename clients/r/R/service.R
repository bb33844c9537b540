evidence_service <- function(url = Sys.getenv("BAYESEVIDENCE_URL"), key = Sys.getenv("BAYESEVIDENCE_KEY"),
                             tries = 5, timeout = 300) {
  if (identical(url, "")) url <- "http://127.0.0.1:8000"
  if (!is_string(url) || !grepl("^https?://", url)) refuse("url", "Give an address that starts with http:// or https://.")
  if (!is_string(key)) refuse("key", 'Give one string, or "" for no key.')
  structure(
    list(url = sub("/+$", "", url), key = key, tries = tries, timeout = timeout),
    class = "bayesevidence_service"
  )
}

print.bayesevidence_service <- function(x, ...) {
  cat("bayes-evidence at ", x$url, if (nzchar(x$key)) ", with a key", "\n", sep = "")
  invisible(x)
}

service_is_up <- function(service = evidence_service()) {
  tryCatch(is.list(from_json(perform(service, "/health"))), error = function(error) FALSE)
}

is_string <- function(value) is.character(value) && length(value) == 1 && !is.na(value)

seconds_to_wait <- function(response) {
  header <- httr2::resp_header(response, "Retry-After")
  if (is.null(header)) 1 else max(0, httr2::resp_retry_after(response))
}

perform <- function(service, path, body = NULL) {
  if (!inherits(service, "bayesevidence_service")) refuse("service", "Give the result of `evidence_service()`.")
  request <- httr2::request(paste0(service$url, path)) |>
    httr2::req_timeout(service$timeout) |>
    httr2::req_error(is_error = function(response) FALSE) |>
    httr2::req_retry(
      max_tries = service$tries,
      is_transient = function(response) httr2::resp_status(response) == 503,
      after = seconds_to_wait,
      backoff = function(try) 0 # old versions of httr2 would wait on a server that is not there
    )
  if (nzchar(service$key)) request <- httr2::req_auth_bearer_token(request, service$key)
  if (is.character(body)) {
    request <- httr2::req_body_raw(request, charToRaw(enc2utf8(body)), "text/plain; charset=utf-8") |>
      httr2::req_headers(Accept = "application/json")
  } else if (!is.null(body)) {
    request <- httr2::req_body_raw(request, charToRaw(enc2utf8(to_json(body))), "application/json")
  }
  response <- tryCatch(httr2::req_perform(request), error = function(error) {
    fail("unreachable", paste0(
      "There is no answer from ", service$url, ". Start the service with `bayes-evidence serve`, ",
      "or set BAYESEVIDENCE_URL.\n", conditionMessage(error)
    ))
  })
  if (httr2::resp_status(response) != 200) fail_with_problem(response)
  response
}

ask <- function(service, analysis, request) from_json(perform(service, paste0("/v1/", analysis), request))

# The request stays with its result, to be sent again. The service does not, since it may hold a key.
new_result <- function(analysis, request, fields) {
  structure(
    compact(fields),
    analysis = analysis, request = request, class = c(paste0("bayesevidence_", analysis), "bayesevidence_result")
  )
}

ask_again <- function(result, format, service, chart = NULL) {
  if (is.null(attr(result, "request"))) refuse("result", "Give the result of `evidence()` or of an analysis.")
  query <- paste0("?format=", format, if (!is.null(chart)) paste0("&chart=", utils::URLencode(chart, reserved = TRUE)))
  perform(service, paste0("/v1/", attr(result, "analysis"), query), attr(result, "request"))
}

save_chart <- function(result, file, service = evidence_service(), chart = NULL) {
  format <- if (is_string(file)) c(svg = "svg", png = "png", json = "vega-lite")[tolower(sub(".*[.]", "", file))]
  if (!is_string(format)) refuse("file", "Give a name that ends in .svg, .png, or .json for Vega-Lite.")
  if (!is.null(chart) && !is_string(chart)) refuse("chart", 'Give "forest" or "funnel".')
  writeBin(httr2::resp_body_raw(ask_again(result, format, service, chart)), file)
  invisible(file)
}

evidence_report <- function(result, service = evidence_service()) {
  trimws(httr2::resp_body_string(ask_again(result, "report", service), "UTF-8"))
}
