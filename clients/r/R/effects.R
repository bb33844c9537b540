# The posterior of a linear model: its slopes, level effects and contrasts.

contrasts_of <- function(contrasts) {
  if (!is.null(contrasts[["weights"]])) contrasts <- list(contrasts)
  if (is.null(contrasts)) {
    return(NULL)
  }
  lapply(unname(contrasts), function(each) {
    if (!is.list(each)) refuse("contrasts", 'Give each as `list(name = , term = , weights = c(a = -1, b = 1))`.')
    replace(each, "weights", list(as.list(each[["weights"]])))
  })
}

# A row for each estimate, after its fields of `text`. An estimate of a log also has its ratio.
effects_frame <- function(records, text = NULL) {
  frame <- list2DF(c(frame_of(records, text), estimates_frame(records), frame_of(records, numeric = "probability_positive")))
  ratios <- lapply(records, `[[`, "ratio")
  if (!length(compact(ratios))) {
    return(frame)
  }
  # A ratio is null where it overflows.
  ends <- intervals_frame(lapply(ratios, `[[`, "interval"))
  cbind(
    frame,
    ratio = ratio_or_limit(number_column(ratios, "median"), frame$median),
    ratio_lower = ratio_or_limit(ends$lower, frame$lower), ratio_upper = ratio_or_limit(ends$upper, frame$upper)
  )
}

effects_result <- function(request, answer) {
  result <- new_result("posterior", request, list(
    summary = answer$summary, read_as = answer$read_as,
    effects = effects_frame(answer$effects, c("term", "level")), contrasts = effects_frame(answer$contrasts, c("term", "name")),
    terms = unlist(answer$terms), level = answer$level, data = answer$data
  ))
  class(result)[[1]] <- "bayesevidence_effects"
  result
}

print.bayesevidence_effects <- function(x, digits = 3, ...) {
  say_reading(x)
  say("Model: ", paste(x$terms, collapse = " + "), ". Intervals hold ", 100 * x$level, "%.")
  for (frame in Filter(nrow, list(x$effects, x$contrasts))) show_effects(frame, digits)
  invisible(x)
}

# Ratios where there are any, beside the columns of text.
show_effects <- function(frame, digits) {
  if (!is.null(frame[["level"]])) frame$level[is.na(frame$level)] <- "(slope)"
  has_ratios <- !is.null(frame[["ratio"]])
  shown <- Filter(is.character, frame)
  names(shown) <- sub("^name$", "contrast", names(shown))
  estimate <- if (has_ratios) c("ratio", "ratio_lower", "ratio_upper") else c("median", "lower", "upper")
  shown[c(estimate[[1]], "lower", "upper")] <- frame[estimate]
  shown[[if (has_ratios) "P(> 1)" else "P(> 0)"]] <- frame[["probability_positive"]]
  show_frame(shown, digits, 24)
}

as.data.frame.bayesevidence_effects <- function(x, row.names = NULL, optional = FALSE, ...) {
  as.data.frame(x$effects, row.names = row.names)
}

# One term at a time, since slopes and level effects have different units.
plot.bayesevidence_effects <- function(x, term = x$terms[[1]], ...) {
  if (!is_string(term) || !term %in% x$terms) refuse("term", "Give one of: ", paste(x$terms, collapse = ", "), ".")
  shown <- x$effects[x$effects$term == term, ]
  labels <- ifelse(is.na(shown$level), term, shown$level)
  title <- paste0(term, ": median and ", 100 * x$level, "% interval")
  if (is.null(shown[["ratio"]])) {
    forest(labels, shown$median, shown$lower, shown$upper, title, list(...))
  } else {
    options <- utils::modifyList(list(log = "x"), list(...))
    forest(labels, shown$ratio, shown$ratio_lower, shown$ratio_upper, paste(title, "of the ratio"), options, no_effect = 1)
  }
  invisible(x)
}
