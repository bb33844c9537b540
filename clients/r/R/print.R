say <- function(...) cat(strwrap(paste0(...)), sep = "\n")

# Each number is rounded on its own, so that one tiny probability does not turn its whole column into exponents.
show_frame <- function(frame, digits = 3, most = 10) {
  shown <- utils::head(frame, most)
  shown[] <- lapply(shown, function(column) if (is.numeric(column)) vapply(column, format, "", digits = digits) else column)
  cat("\n")
  print(shown, row.names = FALSE, right = FALSE)
  if (nrow(frame) > most) say("... and ", nrow(frame) - most, " more")
}

over <- function(x) paste(x$comparison[["numerator"]], "over", x$comparison[["denominator"]])

say_reading <- function(x) {
  say(x$summary)
  say("Read as: ", x$read_as, ".")
  if (length(x$confirmed)) say("Confirmed: ", toString(x$confirmed), ".")
  if (isTRUE(x$data[["dropped"]] > 0)) say("Left out for an NA: ", x$data$dropped, ".")
}

QUESTIONS <- c(
  effect = "Is there an effect?", heterogeneity = "Is there heterogeneity?", publication_bias = "Is there publication bias?"
)

show_questions <- function(inclusion, digits) {
  question <- ifelse(inclusion$term %in% names(QUESTIONS), QUESTIONS[inclusion$term], paste("Does", inclusion$term, "matter?"))
  table <- list(question = question, bayes_factor = inclusion$bayes_factor_text, "P(yes | data)" = inclusion$posterior_probability)
  show_frame(list2DF(table), digits)
}

print.bayesevidence_evidence <- function(x, digits = 3, ...) {
  say_reading(x)
  if (identical(x$data$type, "meta_analysis") && !any(c("hypotheses", "compare") %in% names(attr(x, "request")))) {
    show_questions(x$inclusion, digits)
    return(invisible(x))
  }
  hypotheses <- x$hypotheses
  if (nrow(hypotheses) > 4) hypotheses <- hypotheses[order(-hypotheses$posterior_probability), ]
  table <- hypotheses["name"]
  table[c("P(H)", "P(H | data)")] <- hypotheses[c("prior_probability", "posterior_probability")]
  # A model that is named by its terms needs no description.
  if (sum(hypotheses$description != hypotheses$name) > 1) table$description <- hypotheses$description
  if (is.null(table$description) && !is.null(x$models_considered)) {
    unnamed <- hypotheses[hypotheses$description != hypotheses$name, ]
    if (nrow(unnamed)) say(unnamed$name, ": ", unnamed$description, ".")
  }
  show_frame(table, digits)
  if (nrow(x$comparisons) > 1 && (is.null(x$models_considered) || !is.null(attr(x, "request")$compare))) {
    show_frame(data.frame(x$comparisons[c("numerator", "denominator")], bayes_factor = x$comparisons$bayes_factor_text))
  }
  if (NROW(x$inclusion) > 1) {
    show_frame(most = 16, list2DF(compact(list(
      term = x$inclusion$term, matched_bayes_factor = x$inclusion[["matched_bayes_factor_text"]],
      inclusion_bayes_factor = x$inclusion$bayes_factor_text
    ))))
  }
  invisible(x)
}

print.bayesevidence_posterior <- function(x, digits = 3, ...) {
  say(x$summary)
  if (is.null(x[["effect"]])) {
    show_frame(rbind(x$posteriors, data.frame(name = "(averaged)", probability = 1, x$averaged)), digits, Inf)
  } else {
    rows <- compact(list("on average" = x$effect, "in a new study" = x[["prediction"]]))
    shared <- Reduce(intersect, lapply(rows, names))
    show_effects(data.frame("effect, if any" = names(rows), do.call(rbind, lapply(rows, `[`, shared)), check.names = FALSE), digits)
  }
  if (!is.null(x[["moderators"]])) show_effects(x$moderators, digits)
  if (isTRUE(x$heterogeneity$probability > 0)) show_frame(data.frame(name = "heterogeneity", x$heterogeneity), digits)
  if (nrow(x$at)) show_frame(x$at, digits)
  invisible(x)
}

# The default grid runs far into heavy tails, where there is nothing to see.
likely_outcomes <- function(predictions) {
  predictions$outcome[predictions$value >= stats::ave(predictions$value, predictions$name, FUN = max) / 20]
}

print.bayesevidence_predictions <- function(x, digits = 3, ...) {
  say(x$summary)
  long <- x$observed %||% x$predictions
  values <- split(long$value, factor(long$name, unique(long$name)))
  first <- long[long$name == long$name[[1]], ]
  table <- list2DF(c(stats::setNames(first["outcome"], x$statistic), values, first["bayes_factor"]))
  shown <- seq_len(nrow(table))
  if (nrow(table) > 21) {
    likely <- which(first$outcome %in% likely_outcomes(long))
    shown <- likely[unique(round(seq(1, length(likely), length.out = 11)))]
  }
  show_frame(table[shown, ], digits, Inf)
  if (length(shown) < nrow(table)) say("These are ", length(shown), " of the ", nrow(table), " in `$predictions`.")
  invisible(x)
}

print.bayesevidence_robustness <- function(x, digits = 3, ...) {
  say(x$summary)
  show_frame(x$regions, digits)
  if (nrow(x$crossings)) show_frame(stats::setNames(x$crossings, c(paste("passes", x$threshold, "at"), "for")), digits)
  invisible(x)
}

print.bayesevidence_sequential <- function(x, digits = 3, ...) {
  say(x$summary)
  show_frame(x$looks, digits, 20)
  invisible(x)
}

print.bayesevidence_design <- function(x, digits = 3, ...) {
  say(x$summary)
  labels <- verdict_labels(x)
  show_frame(stats::setNames(x$outcomes, c("truth", labels, if (!is.null(x$by_look)) "expected size")), digits, Inf)
  if (!is.null(x$by_look)) show_frame(stats::setNames(x$by_look, c("truth", "size", paste("stops", labels[-2]))), digits, 24)
  invisible(x)
}

verdict_labels <- function(x) {
  c(paste("for", x$comparison[["numerator"]]), "inconclusive", paste("for", x$comparison[["denominator"]]))
}

main_table <- function(name) {
  force(name)
  function(x, row.names = NULL, optional = FALSE, ...) as.data.frame(x[[name]], row.names = row.names)
}

as.data.frame.bayesevidence_evidence <- main_table("comparisons")
as.data.frame.bayesevidence_posterior <- main_table("posteriors")
as.data.frame.bayesevidence_predictions <- main_table("predictions")
as.data.frame.bayesevidence_robustness <- main_table("curve")
as.data.frame.bayesevidence_sequential <- main_table("looks")
as.data.frame.bayesevidence_design <- main_table("outcomes")
