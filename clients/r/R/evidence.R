evidence <- function(object, ...) UseMethod("evidence")

evidence.default <- function(object, ..., given = NULL, service = evidence_service()) {
  request <- request_for("data", object, sort_arguments(...), given)
  answer <- ask(service, "evidence", request)
  new_result("evidence", request, list(
    summary = answer$summary, read_as = answer$read_as, confirmed = unlist(answer$confirmed),
    comparison = unlist(answer$comparison),
    comparisons = comparisons_frame(answer$comparisons),
    hypotheses = weighed_hypotheses(answer$hypotheses),
    inclusion = if (length(answer$inclusion)) inclusion_frame(answer$inclusion),
    bias_models = if (length(answer[["bias_models"]])) {
      frame_of(answer$bias_models, "name", c("prior_probability", "posterior_probability"))
    },
    data = answer$data, given = answer$given, parameter = answer$parameter,
    marginal_likelihood_kind = answer$marginal_likelihood_kind, models_considered = answer$models_considered,
    version = answer$version
  ))
}

hypotheses_frame <- function(hypotheses) frame_of(hypotheses, c("name", "description"), "prior_probability")

weighed_hypotheses <- function(hypotheses) {
  data.frame(
    hypotheses_frame(hypotheses),
    posterior_probability = number_column(hypotheses, "posterior_probability"),
    marginal_likelihood = number_column(hypotheses, "marginal_likelihood", Inf),
    log_marginal_likelihood = number_column(hypotheses, "log_marginal_likelihood", -Inf),
    numerical_error = number_column(hypotheses, "numerical_error")
  )
}

comparisons_frame <- function(comparisons) {
  frame <- cbind(
    frame_of(comparisons, c("numerator", "denominator"), c(
      "bayes_factor", "log_bayes_factor", "numerical_error", "prior_odds", "posterior_odds", "log_posterior_odds"
    )),
    frame_of(comparisons, c("favors", "strength", "bayes_factor_text", "summary"))
  )
  for (ratio in c("bayes_factor", "posterior_odds")) {
    log_ratio <- paste0("log_", ratio)
    frame[[log_ratio]] <- log_or_limit(frame[[log_ratio]], frame$favors, frame$numerator)
    frame[[ratio]] <- ratio_or_limit(frame[[ratio]], frame[[log_ratio]])
  }
  frame
}

inclusion_frame <- function(inclusion) {
  frame <- frame_of(inclusion, "term", c(
    "prior_probability", "posterior_probability", "bayes_factor", "log_bayes_factor",
    intersect("matched_log_bayes_factor", unlist(lapply(inclusion, names)))
  ))
  frame$bayes_factor <- ratio_or_limit(frame$bayes_factor, frame$log_bayes_factor)
  frame$bayes_factor_text <- text_column(inclusion, "bayes_factor_text")
  if (!is.null(frame$matched_log_bayes_factor)) {
    frame$matched_bayes_factor <- ratio_or_limit(number_column(inclusion, "matched_bayes_factor"), frame$matched_log_bayes_factor)
    frame <- cbind(frame, frame_of(inclusion, c("matched_bayes_factor_text", "matched_strength")))
  }
  # The service also lists the terms that no model has.
  data.frame(frame[frame$prior_probability > 0, ], row.names = NULL)
}
