# The studies of a meta-analysis: a data frame, a frame from metafor's escalc(), or a fit from rma() or rma.mv().

# metafor's name for a measure, and the service's.
MEASURES <- c(
  SMD = "smd", SMDH = "smd", SMD1 = "smd", MD = "mean_difference", ZCOR = "fisher_z", ZPCOR = "fisher_z",
  OR = "log_odds_ratio", PETO = "log_odds_ratio", RR = "log_risk_ratio"
)

as_summary.escalc <- function(object, ...) {
  check_measure(attr(object[[size_names(object)[[1]]]], "measure"))
  as_summary.list(list(type = "meta_analysis", studies = object), ...)
}

# The columns of estimates and variances. Of several pairs, metafor uses the newest, which is first.
size_names <- function(studies) c(c(attr(studies, "yi.names"), "yi")[[1]], c(attr(studies, "vi.names"), "vi")[[1]])

is_generic <- function(code) is.null(code) || identical(code, "GEN")

check_measure <- function(code) {
  if (!is_generic(code) && !code %in% names(MEASURES)) {
    refuse(
      "measure", 'There are no default priors for metafor\'s "', code, '". Compute one of ', toString(names(MEASURES)),
      '. Or give `evidence("meta_analysis", studies = , hypotheses = )`, with priors on this scale and no `measure`.'
    )
  }
}

measure_of <- function(code, stated) {
  if (is_generic(code) || (is.null(stated) && !code %in% names(MEASURES))) {
    return(stated)
  }
  check_measure(code)
  if (!is.null(stated) && !identical(stated, MEASURES[[code]])) {
    refuse("measure", 'These are metafor\'s "', code, '", which is "', MEASURES[[code]], '". Leave `measure` out.')
  }
  MEASURES[[code]]
}

# A summary whose `studies` are a data frame, and whose `cluster` may name one of its columns.
with_studies <- function(summary) {
  studies <- summary$studies
  for (field in c("moderators", "cluster")) check_column_names(summary[[field]], studies, field)
  if (length(summary[["cluster"]]) > 1) refuse("cluster", "Name one column. Clusters within clusters are not covered.")
  moderators <- as.list(studies)[summary[["moderators"]]]
  cluster <- studies[[summary[["cluster"]] %||% "cluster"]]
  sizes <- size_names(studies)
  if (all(sizes %in% names(studies)) && !any(c("estimate", "se") %in% names(studies))) {
    # escalc() keeps the columns that the effect sizes were computed from, and gives NA where there is none.
    yi <- studies[[sizes[[1]]]]
    summary$measure <- measure_of(attr(yi, "measure"), summary[["measure"]])
    label <- labels_of(studies, attr(yi, "slab"))
    columns <- list(label = label, yi = as_numbers(yi), vi = as_numbers(studies[[sizes[[2]]]]))
    rows <- which(!is.na(columns$yi) & !is.na(columns$vi))
    if (length(rows) < nrow(studies)) {
      warning("Studies left out for an NA in the effect size: ", nrow(studies) - length(rows), ".", call. = FALSE)
      columns$label <- label %||% paste("Study", seq_len(nrow(studies)))
    }
  } else {
    columns <- as.list(studies)[setdiff(names(studies), c("cluster", summary[["cluster"]], names(moderators)))]
    rows <- seq_len(nrow(studies))
  }
  columns <- compact(c(columns, list(cluster = cluster), moderators))
  summary$studies <- list2DF(lapply(columns, function(column) without_labels(column)[rows]))
  summary$cluster <- NULL
  factors <- Filter(is.factor, summary$studies[setdiff(names(moderators), c(names(summary$levels), summary$covariates))])
  levels <- lapply(factors, function(column) as_array(setdiff(levels(droplevels(column)), summary[["missing"]])))
  levels <- c(summary[["levels"]], levels[lengths(levels) > 1])
  if (length(levels)) summary$levels <- levels
  summary
}

check_column_names <- function(names, studies, field) {
  if (!is.null(names) && !is.character(names)) refuse(field, "Give names of the studies' columns, as text.")
  unknown <- setdiff(names, names(studies))
  if (length(unknown)) refuse(field, "The studies have no column `", unknown[[1]], "`. They have: ", toString(names(studies)), ".")
}

labels_of <- function(studies, slab) {
  labels <- studies[["label"]] %||% (if (length(slab) == nrow(studies)) with_repeats(slab)) %||% studies[["study"]]
  if (!is.null(labels)) as.character(labels)
}

# metafor turns a repeated label into "Lee.1" and "Lee.2", which would hide from the service that they share a source.
with_repeats <- function(labels) {
  if (!is.character(labels)) {
    return(labels)
  }
  stems <- sub("[.][0-9]+$", "", labels)
  is_numbered <- stats::ave(labels != stems, stems, FUN = function(has_number) all(has_number) && length(has_number) > 1)
  replace(labels, is_numbered, stems[is_numbered])
}

as_summary.rma <- function(object, ..., measure = NULL, publication_bias = NULL) {
  refuse_extras(...)
  check_rma(object)
  check_measure(object$measure)
  rows <- object$ids[object$not.na] # in the data, before `subset`
  moderators <- moderators_of(object, rows)
  labels <- if (!object$slab.null) {
    with_repeats(object$slab)[object$not.na]
  } else if (is.data.frame(object[["data"]]) && nrow(object$data) == object$k.all) {
    labels_of(object$data, NULL)[rows]
  }
  studies <- list(
    label = as.character(labels %||% paste("Study", rows)), yi = as.double(object$yi), vi = as.double(object$vi),
    cluster = if (inherits(object, "rma.mv")) clusters_of(object)
  )
  is_factor <- vapply(moderators, is.factor, NA)
  as_summary.list(new_summary(
    "meta_analysis",
    measure = measure_of(object$measure, measure), studies = list2DF(compact(c(studies, moderators))),
    moderators = names(moderators), covariates = if (!all(is_factor)) names(moderators)[!is_factor],
    publication_bias = publication_bias
  ))
}

check_rma <- function(fit) {
  kind <- class(fit)[[1]]
  if (!kind %in% c("rma.uni", "rma.mv")) {
    refuse("object", "The models here do not cover an '", kind, "'. ", switch(kind,
      rma.mh = ,
      rma.peto = ,
      rma.glmm = "They take each study's estimate as normal. Give the same counts to rma() or escalc().",
      rma.uni.trimfill = ,
      rma.uni.selmodel = "Give the fit before its adjustment, with `publication_bias`.",
      robust.rma = "For dependent estimates, give an rma.mv() with `random = ~ 1 | cluster/id`.",
      rma.ls = "All studies share one heterogeneity. Fit again without `scale`.",
      "Give a fit from rma() or rma.mv()."
    ))
  }
  if (!is.null(fit[["weights"]]) || !is.null(fit[["W"]]) || isFALSE(fit[["weighted"]])) {
    refuse("object", "Studies are weighed by their variances alone. Fit again without `weights`, `W` or `weighted`.")
  }
  if (fit$method %in% c("FE", "EE", "CE") || (kind == "rma.mv" && !fit$withS && !fit$withG)) {
    refuse(
      "object", "This fit assumes no heterogeneity, and the answer here weighs models with and without it. Give a ",
      "random-effects fit. Its first comparison averages both, and `H1 fixed` over `H0 fixed` assumes none."
    )
  }
  if (any(unlist(c(fit[["tau2.fix"]], fit[["vc.fix"]])), na.rm = TRUE)) {
    refuse("object", "The fit fixes `tau2` or `sigma2`. Fit again without it, and state `heterogeneity` in a `hypothesis()`.")
  }
  if (!fit$int.incl) refuse("object", "Every model here has a mean effect. Fit again with an intercept.")
}

# A fit keeps only its model matrix. The variables are looked up again, and must still give that matrix.
moderators_of <- function(fit, rows) {
  if (fit$int.only && is.null(fit$formula.mods)) {
    return(list())
  }
  if (is.null(fit$formula.mods)) {
    refuse("object", "Columns of `mods` could be amounts, or the dummies of a factor. Fit again with `mods = ~ a + b`.")
  }
  terms <- stats::terms(fit$formula.mods, data = fit[["data"]])
  interactions <- labels(terms)[attr(terms, "order") > 1]
  if (length(interactions)) {
    refuse("object", "Moderators cannot interact, as in `", interactions[[1]], "`. Fit again with `+`, or cross two factors into one.")
  }
  changed <- function(...) refuse("object", "The moderators have changed since the fit. Fit again, with `data`.")
  frame <- tryCatch(stats::model.frame(terms, fit[["data"]], na.action = stats::na.pass), error = changed)
  design <- tryCatch(stats::model.matrix(terms, frame), error = changed)
  columns <- colnames(fit$X)[-1]
  if (!isTRUE(tryCatch(all.equal(c(design[rows, columns]), c(fit$X[, columns])), error = changed))) changed()
  check_contrasts(attr(design, "contrasts"))
  Map(name = variables_in(terms), function(name) {
    column <- frame[[name]]
    if (NCOL(column) > 1) refuse("object", "The moderator `", name, "` has several columns. Give each as a term of its own.")
    if (is_categorical(column)) droplevels(as.factor(column)[rows]) else as_numbers(column)[rows]
  })
}

# Each estimate's cluster, or NULL where the only random term is the estimate's own.
clusters_of <- function(fit) {
  covariances <- as.matrix(fit$V)
  if (any(covariances[upper.tri(covariances)] != 0)) {
    refuse("object", "`V` has covariances, and sampling errors are independent here. Combine the estimates that share participants, as aggregate() does.")
  }
  groups <- lapply(fit$mf.s, as.character)
  is_own <- vapply(groups, anyDuplicated, 0) == 0
  if (fit$withG || fit$withR || !any(is_own) || length(groups) > 2) {
    refuse(
      "object", "The random terms here are `~ 1 | cluster/id`, where `id` differs for each estimate of a cluster. ",
      "Fit again with those, and no `R`, in place of `", paste(vapply(c(fit$random), deparse1, ""), collapse = ", "), "`."
    )
  }
  if (!all(is_own)) groups[!is_own][[1]]
}
