# The outcome of a linear model, as the service takes it: the `text` before the `~`, its `columns`, its `family`,
# and any `success` or `levels`. Offsets and strata join it, with their text in `terms`.

FAMILIES <- c("gaussian", "binomial", "poisson", "negative_binomial", "ordinal", "cox")
LINKS <- c(gaussian = "identity", binomial = "logit", poisson = "log", negative_binomial = "log")

# The service's name for a family that is given as to glm(): a name, a function or a family object.
family_name <- function(family, field = "family") {
  if (is.function(family)) family <- tryCatch(family(), error = function(error) NA)
  is_object <- inherits(family, "family")
  name <- if (is_object) family$family else family
  if (is.null(name)) {
    return(NULL)
  }
  if (!is_string(name)) refuse(field, "Give a family such as `binomial`, or one of these names: ", toString(FAMILIES), ".")
  if (!name %in% FAMILIES) {
    refuse(field, "There is no family '", name, "' here. ", switch(sub("[(].*", "", name),
      quasibinomial = "For overdispersion, use `binomial` with a random term that has a level for each row.",
      quasipoisson = 'For overdispersion, use glm.nb(), or a formula with `family = "negative_binomial"`.',
      "Negative Binomial" = 'Its theta cannot be fixed. Use glm.nb(), or a formula with `family = "negative_binomial"`.',
      paste0("There are: ", toString(FAMILIES), ".")
    ))
  }
  if (is_object) check_link(family$link, LINKS[name], field)
  name
}

check_link <- function(link, wanted, field = "object") {
  if (!link %in% wanted) refuse(field, "There is no link '", link, "' here. For this family, use '", wanted, "'.")
}

# The function's name without its package, or "" for anything but a call.
called <- function(expression) if (is.call(expression)) sub("^.*::", "", deparse1(expression[[1]])) else ""

unused_name <- function(name, taken) utils::tail(make.unique(c(unique(taken), name)), 1)

named_column <- function(name, values) list(text = quoted_name(name), columns = stats::setNames(list(values), sent_name(name)))

call_of <- function(name, parts) {
  list(
    text = sprintf("%s(%s)", name, paste(vapply(parts, `[[`, "", "text"), collapse = ", ")),
    columns = do.call(c, lapply(unname(parts), `[[`, "columns"))
  )
}

with_term <- function(outcome, term) {
  outcome$terms <- c(outcome$terms, term$text)
  outcome$columns <- c(outcome$columns, term$columns)
  outcome
}

# An outcome that R has evaluated. Columns that need new names avoid those that are `taken`.
evaluated_outcome <- function(values, expression, family, taken) {
  if (inherits(values, "Surv")) {
    if (attr(values, "type") != "right") {
      refuse("object", "This Surv() has the type '", attr(values, "type"), "'. Only right-censored times with one kind of event are covered.")
    }
    return(two_columns("Surv", unclass(values), expression, c("time", "event"), taken))
  }
  if (NCOL(values) == 2 && is.numeric(values) && identical(family, "binomial")) {
    return(two_columns("cbind", values, expression, c("successes", "failures"), taken))
  }
  if (!isTRUE(family %in% c("binomial", "ordinal")) || NCOL(values) != 1) {
    check_response(values, "object")
    values <- as_numbers(values)
  }
  named_column(deparse1(expression), values)
}

two_columns <- function(name, values, expression, names, taken) {
  is_spelled_out <- called(expression) == name && length(expression) == 3 && is.null(names(expression))
  names <- if (is_spelled_out) vapply(as.list(expression)[-1], deparse1, "") else vapply(names, unused_name, "", taken)
  call_of(name, Map(named_column, names, list(values[, 1], values[, 2])))
}

# The service reads an offset as the log of an exposure.
offset_term <- function(offset, taken) {
  call_of("offset", list(call_of("log", list(named_column(unused_name("exposure", taken), exp(as_numbers(offset)))))))
}

check_offset <- function(has_offset, family, field = "object") {
  if (!has_offset || isTRUE(family %in% c("poisson", "negative_binomial"))) {
    return(invisible())
  }
  refuse(
    field, "Only the families poisson and negative_binomial take an offset. ",
    if (identical(family, "gaussian")) "Subtract it from the response." else "State such a `family`, or make it a predictor."
  )
}

# The outcome, offset and strata of a formula. Columns go as they were recorded wherever the service can do the rest.
formula_outcome <- function(terms, strata, data, family, success, missing) {
  value_of <- function(expression) {
    without_labels(tryCatch(
      withCallingHandlers(
        eval(expression, data, environment(terms)),
        # Surv() only warns of a status that it cannot read, and those rows would be lost.
        warning = function(warning) if (called(conditionCall(warning)) == "Surv") stop(conditionMessage(warning))
      ),
      error = function(error) refuse("data", "The formula's variables cannot be read: ", conditionMessage(error))
    ))
  }
  column <- function(expression) named_column(deparse1(expression), value_of(expression))
  amount <- function(expression) {
    name <- transformed_column(expression)
    if (is.null(name)) column(expression) else replace(column(as.name(name)), "text", deparse1(expression))
  }
  count <- function(expression) {
    is_difference <- called(expression) == "-" && length(expression) == 3 && all(vapply(expression, is.name, NA))
    if (!is_difference) {
      return(column(expression))
    }
    parts <- lapply(as.list(expression)[-1], column)
    replace(call_of("-", parts), "text", paste(parts[[1]]$text, "-", parts[[2]]$text))
  }
  left <- terms[[2]]
  arguments <- as.list(left)[-1]
  outcome <- if (called(left) == "cbind" && length(arguments) == 2) {
    call_of("cbind", lapply(arguments, count))
  } else if (called(left) == "Surv" && length(arguments) == 2 && all(names(arguments) %in% c("", "time", "event"))) {
    arguments <- match.call(function(time, event) NULL, left)
    event <- column(arguments$event)
    # As in Surv(), the 2 of a status coded 1 and 2 is the event.
    status <- event$columns[[1]]
    if (is.numeric(status) && setequal(setdiff(status, c(NA, missing, 1)), 2)) success <- success %||% 2
    call_of("Surv", list(amount(arguments$time), event))
  } else if (!is.null(transformed_column(left))) {
    amount(left)
  } else {
    evaluated_outcome(value_of(left), left, family, all.vars(terms))
  }
  offsets <- lapply(as.list(attr(terms, "variables"))[1 + attr(terms, "offset")], `[[`, 2)
  check_offset(length(offsets) > 0, family)
  if (length(offsets) == 1 && (is.name(offsets[[1]]) || !is.null(transformed_column(offsets[[1]])))) {
    outcome <- with_term(outcome, call_of("offset", lapply(offsets, amount)))
  } else if (length(offsets)) {
    outcome <- with_term(outcome, offset_term(Reduce(`+`, lapply(offsets, value_of)), all.vars(terms)))
  }
  for (each in strata) {
    if (!is.null(names(each))) refuse("object", "Give strata() only its variables, as in `strata(site, sex)`.")
    outcome <- with_term(outcome, call_of("strata", lapply(as.list(each)[-1], column)))
  }
  with_family(outcome, family, success, missing)
}

# What a factor's levels mean, by R's rules: glm() counts the second of two, and an ordered factor has its order.
with_family <- function(outcome, family, success = NULL, missing = NULL) {
  values <- outcome$columns[[1]]
  found <- if (is.factor(values)) setdiff(levels(droplevels(values)), c(missing, NA))
  if (identical(family, "binomial") && length(found) == 2) success <- success %||% found[[2]]
  if (identical(family, "ordinal") && is.ordered(values)) outcome$levels <- stats::setNames(list(found), names(outcome$columns)[[1]])
  c(outcome, list(family = family, success = as_labels(success)))
}
