evidence_posterior <- function(object, ..., level = NULL, at = NULL, points = NULL, terms = NULL, contrasts = NULL,
                               given = NULL, service = evidence_service()) {
  # A regression's summary has no slopes to estimate.
  if (inherits(object, "lm") && identical(as_summary(object)$type, "regression")) object <- lm_frame_summary(object)
  request <- c(
    request_for("data", object, sort_arguments(...), given),
    list(level = level, at = as_array(at), points = points, terms = as_array(terms), contrasts = contrasts_of(contrasts))
  )
  answer <- ask(service, "posterior", request)
  if (!is.null(answer[["effects"]])) {
    return(effects_result(request, answer))
  }
  if (!is.null(answer[["arms"]])) {
    return(arms_result(request, answer))
  }
  posteriors <- answer$posteriors
  by_hypothesis <- function(part) {
    do.call(rbind, lapply(posteriors, function(each) {
      frame <- part(each)
      cbind(name = rep(each$name, nrow(frame)), frame)
    }))
  }
  new_result("posterior", request, list(
    summary = answer$summary,
    posteriors = cbind(frame_of(posteriors, "name", "probability"), estimates_frame(posteriors)),
    averaged = estimates_frame(list(answer$averaged)),
    effect = if (!is.null(answer[["effect"]])) effects_frame(answer["effect"]),
    prediction = if (!is.null(answer[["prediction"]])) {
      frame <- effects_frame(answer["prediction"])
      frame[setdiff(names(frame), c("mean", "sd", "probability_positive"))]
    },
    moderators = if (length(answer[["moderators"]])) effects_frame(answer$moderators, c("term", "level")),
    heterogeneity = if (!is.null(answer[["heterogeneity"]])) {
      cbind(frame_of(answer["heterogeneity"], numeric = "probability"), estimates_frame(answer["heterogeneity"]))
    },
    studies = if (!is.null(answer[["studies"]])) {
      cbind(frame_of(answer$studies, "label", c("estimate", "se")), intervals_frame(lapply(answer$studies, `[[`, "interval")))
    },
    curves = by_hypothesis(function(each) curve_frame(each$curve)),
    point_masses = by_hypothesis(function(each) {
      frame_of(each$point_masses, numeric = c("value", "prior_probability", "posterior_probability"))
    }),
    support_intervals = by_hypothesis(function(each) intervals_frame(each$support_intervals, -Inf, Inf)),
    at = by_hypothesis(function(each) {
      data.frame(
        value = number_column(each$at, "value"),
        evidence_ratio = number_column(each$at, "evidence_ratio", Inf),
        log_evidence_ratio = number_column(each$at, "log_evidence_ratio", -Inf)
      )
    }),
    parameter = answer$parameter, level = answer$level, hypotheses = hypotheses_frame(answer$hypotheses)
  ))
}

intervals_frame <- function(intervals, null_lower = NA_real_, null_upper = NA_real_) {
  data.frame(lower = number_column(intervals, 1, null_lower), upper = number_column(intervals, 2, null_upper))
}

estimates_frame <- function(records) {
  cbind(frame_of(records, numeric = c("mean", "sd", "median")), intervals_frame(lapply(records, `[[`, "interval")))
}

curve_frame <- function(curve) {
  data.frame(
    lapply(curve[c("x", "prior", "posterior", "evidence_ratio")], numbers, null = Inf),
    log_evidence_ratio = numbers(curve$log_evidence_ratio, -Inf)
  )
}

factors_frame <- function(logs) data.frame(bayes_factor = exp(logs), log_bayes_factor = logs)

crossings_frame <- function(crossings, place) cbind(frame_of(crossings, numeric = place), frame_of(crossings, "favors"))

# The result of an analysis that follows one comparison.
compared_result <- function(analysis, request, answer, fields) {
  shared <- list(
    summary = answer$summary, comparison = unlist(answer$comparison), hypotheses = hypotheses_frame(answer$hypotheses)
  )
  new_result(analysis, request, c(fields, shared))
}

# The question of a request, with only the comparison that its answer follows.
same_question <- function(request, answer) {
  c(request[intersect(names(request), c("test", "hypotheses", "given", "confirm"))], list(compare = list(answer$comparison)))
}

evidence_predictions <- function(object, ..., outcomes = NULL, observed = NULL, statistic = NULL,
                                 service = evidence_service()) {
  request <- c(
    request_for("study", object, sort_arguments(...)),
    list(outcomes = as_array(outcomes), observed = observed, statistic = statistic)
  )
  answer <- ask(service, "predictions", request)
  found <- answer$predictions
  names <- text_column(found$hypotheses, "name")
  long_frame <- function(outcomes, values, logs) {
    # A null log does not say which side is ruled out, and a probability of 0 may only be an underflow.
    if (anyNA(logs)) {
      rows <- data.frame(compact(request$study[names(request$study) != "type"]), check.names = FALSE)
      rows <- cbind(rows, stats::setNames(data.frame(outcomes[is.na(logs)]), found$statistic), row.names = NULL)
      asked <- batch_results(rows, c(list(type = request$study$type), same_question(request, answer)), service)
      logs[is.na(logs)] <- replace(asked$log_bayes_factor, !is.na(asked$problem), NaN)
    }
    data.frame(name = rep(names, each = length(outcomes)), outcome = outcomes, value = values, factors_frame(logs))
  }
  values <- unlist(lapply(found$hypotheses, function(each) numbers(each$values, Inf)))
  seen <- found$observed
  compared_result("predictions", request, answer, list(
    predictions = long_frame(numbers(found$outcomes), values, numbers(found$log_bayes_factors)),
    observed = if (!is.null(seen)) long_frame(seen$outcome, numbers(seen$values, Inf), seen$log_bayes_factor %||% NA_real_),
    statistic = found$statistic, kind = found$kind
  ))
}

evidence_robustness <- function(object, ..., vary = NULL, threshold = NULL, given = NULL,
                                service = evidence_service()) {
  request <- c(request_for("data", object, sort_arguments(...), given), list(threshold = threshold))
  if (is.numeric(vary) && !any(names(vary) %in% c("from", "to", "points"))) vary <- list(values = vary)
  if (length(vary)) {
    request$vary <- as.list(vary)
    request$vary$values <- as_array(request$vary[["values"]])
  }
  answer <- ask(service, "robustness", request)
  found <- answer$robustness
  limit <- robustness_limit(found, answer$comparison$numerator)
  curve <- function(values, logs) data.frame(value = numbers(values), factors_frame(numbers(logs, limit)))
  point <- function(at) if (!is.null(at)) curve(list(at$value), list(at$log_bayes_factor))
  compared_result("robustness", request, answer, list(
    curve = curve(found$values, found$log_bayes_factors), chosen = point(found$chosen), maximum = point(found$maximum),
    regions = cbind(frame_of(found$regions, numeric = c("from", "to")), frame_of(found$regions, c("favors", "strength"))),
    crossings = crossings_frame(found$crossings, "value"), threshold = found$threshold,
    hypothesis = found$hypothesis, field = found$field
  ))
}

# What a null log stands for along a robustness curve.
robustness_limit <- function(found, numerator) {
  # A finite factor anywhere shows that the fixed hypothesis is possible, so a null rules out the one that varies.
  if (length(c(unlist(found$log_bayes_factors), found$maximum$log_bayes_factor))) {
    members <- strsplit(numerator, " or ", fixed = TRUE)[[1]]
    return(if (found$hypothesis %in% c(numerator, members)) -Inf else Inf)
  }
  favors <- unique(text_column(found$regions, "favors"))
  # A point that moves may be ruled out too, at an end of the range, which no region shows.
  is_unknown <- length(favors) != 1 || (identical(favors, found$hypothesis) && endsWith(found$field, "value"))
  if (is_unknown) NA_real_ else log_or_limit(NA_real_, favors, numerator)
}

evidence_sequential <- function(looks, ..., threshold = NULL, cumulative = NULL, given = NULL,
                                service = evidence_service()) {
  arguments <- sort_arguments(...)
  looks <- summaries_of(looks, "looks", arguments$data)
  request <- c(
    list(looks = looks, threshold = threshold, cumulative = cumulative), earlier_data(given),
    question_of(arguments, looks)
  )
  answer <- ask(service, "sequential", request)
  found <- answer$sequential
  logs <- numbers(found$log_bayes_factors)
  probabilities <- numbers(found$posterior_probabilities)
  for (look in which(is.na(logs))) {
    logs[[look]] <- if (probabilities[[look]] > 0) {
      Inf
    } else if (length(answer$hypotheses) == 2) {
      -Inf
    } else if (isFALSE(cumulative)) { # only the service has the sums, which would tell
      NA_real_
    } else { # a third hypothesis may have left nothing for either
      alone <- ask(service, "evidence", c(list(data = looks[[look]]), same_question(request, answer)))
      comparisons_frame(alone$comparisons)$log_bayes_factor
    }
  }
  compared_result("sequential", request, answer, list(
    looks = data.frame(look = seq_along(logs), factors_frame(logs), posterior_probability = probabilities),
    threshold = found$threshold, first_crossing = found$first_crossing,
    crossings = crossings_frame(found$crossings, "look")
  ))
}

VERDICTS <- c("for_numerator", "inconclusive", "for_denominator")

evidence_design <- function(object, ..., threshold = NULL, truths = NULL, target = NULL, looks = NULL,
                            service = evidence_service()) {
  request <- c(
    request_for("study", object, sort_arguments(...)),
    list(threshold = threshold, truths = named_priors(truths, "truths"), target = target, looks = as_array(looks))
  )
  answer <- ask(service, "design", request)
  found <- answer$design
  stops <- function(each) cbind(truth = each$truth, frame_of(each$by_look, numeric = c("size", VERDICTS[-2])))
  compared_result("design", request, answer, list(
    outcomes = frame_of(found$outcomes, "truth", c(VERDICTS, if (!is.null(looks)) "expected_size")),
    by_look = if (!is.null(looks)) do.call(rbind, lapply(found$outcomes, stops)),
    study = found$study, threshold = found$threshold
  ))
}
