# The service matches categories by position. In R they often have names, which must not be lost on the way.

with_labels <- function(summary) {
  labels <- categories_of(summary)
  if (!is.null(summary[["expected"]])) summary$expected <- by_name(summary$expected, summary, "expected")
  summary$labels <- summary[["labels"]] %||% labels
  summary
}

categories_of <- function(summary) {
  if (is_named(summary[["counts"]])) names(summary$counts) else summary[["labels"]] %||% unlist(summary[["levels"]], use.names = FALSE)
}

by_name <- function(values, summary, field) {
  labels <- categories_of(summary)
  if (!is.null(names(values)) && is.null(labels) && !is.null(summary[["formula"]])) {
    refuse(field, "To match its names to the categories, make their column a factor, or list them in `levels`.")
  }
  if (is.null(names(values)) || is.null(labels)) {
    return(values)
  }
  if (length(values) != length(labels) || !setequal(names(values), labels)) {
    refuse(field, "Its names are not the categories (", toString(labels, 200), "). Name it alike, or unname() it.")
  }
  values[match(labels, names(values))]
}

with_matched_proportions <- function(hypothesis, summary) {
  if (!is.null(hypothesis[["proportions"]])) {
    hypothesis$proportions <- by_name(hypothesis$proportions, summary, "proportions")
  }
  hypothesis
}

# table() sorts text by the alphabet, which puts "high" below "low".
check_ratings_are_ordered <- function(counts) {
  ratings <- colnames(counts)
  is_text <- anyNA(suppressWarnings(as.numeric(ratings)))
  if (is.table(counts) && is_text && !is.unsorted(ratings)) {
    refuse(
      "counts", "The ratings are in alphabetical order (", toString(ratings, 200), "), which may not be from the ",
      "lowest up. Tabulate a factor whose levels are in order; or, if this order is right, unname() the table."
    )
  }
}
