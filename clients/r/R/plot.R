# Okabe and Ito's colours, which colour-blind readers can tell apart, without their black and yellow.
colours <- function(count) rep_len(unname(grDevices::palette.colors(9))[c(6, 7, 4, 8, 2, 3, 9)], count)

# The user's graphical `options` win over the defaults.
draw <- function(plotter, defaults, options) do.call(plotter, utils::modifyList(defaults, options))

empty_plot <- function(defaults, options) draw(graphics::plot.default, c(defaults, type = "n", bty = "l", las = 1), options)

# A legend in one row, above the plot, where it covers nothing.
top_legend <- function(labels, ...) {
  graphics::legend("bottom", legend = labels, inset = c(0, 1), horiz = TRUE, xpd = TRUE, bty = "n", cex = 0.85, ...)
}

# Widens the left margin, and returns the settings to restore.
make_room_for <- function(labels) {
  margins <- graphics::par("mai")
  margins[[2]] <- min(max(graphics::strwidth(labels, "inches")) + 0.4, graphics::par("fin")[[1]] / 2)
  graphics::par(mai = margins)
}

share_bars <- function(heights, labels, legend, defaults, options) {
  old <- make_room_for(labels)
  on.exit(graphics::par(old))
  top_down <- rev(seq_along(labels))
  draw(graphics::barplot, c(defaults, list(
    height = heights[, top_down, drop = FALSE], names.arg = labels[top_down],
    horiz = TRUE, las = 1, border = NA, xlim = c(0, 1)
  )), options)
  top_legend(legend, fill = options[["col"]] %||% defaults$col, border = NA)
}

plot.bayesevidence_evidence <- function(x, ...) {
  shown <- utils::head(x$hypotheses[order(-x$hypotheses$posterior_probability), ], 12)
  share_bars(
    rbind(shown$posterior_probability, shown$prior_probability), shown$name, c("after the data", "before"),
    list(beside = TRUE, col = c(colours(1), "grey75"), xlab = "Probability"), list(...)
  )
  invisible(x)
}

plot.bayesevidence_design <- function(x, ...) {
  share_bars(
    t(x$outcomes[VERDICTS]), paste("if", x$outcomes$truth), verdict_labels(x),
    list(col = append(rev(colours(2)), "grey75", 1), xlab = paste("Chance, at a threshold of", x$threshold)), list(...)
  )
  invisible(x)
}

plot.bayesevidence_posterior <- function(x, ...) {
  ranked <- x$posteriors$name[order(-x$posteriors$probability)]
  names <- intersect(x$posteriors$name, utils::head(intersect(ranked, c(x$curves$name, x$point_masses$name)), 7))
  curves <- x$curves[x$curves$name %in% names, ]
  masses <- x$point_masses[x$point_masses$name %in% names, ]
  empty_plot(list(
    x = range(curves$x, masses$value),
    y = if (nrow(curves)) range(0, curves$prior, curves$posterior, finite = TRUE) else 0:1,
    xlab = x$parameter, ylab = "Density (dashed: prior)"
  ), list(...))
  colour <- colours(length(names))
  for (index in seq_along(names)) {
    curve <- curves[curves$name == names[[index]], ]
    graphics::lines(curve$x, curve$prior, col = colour[[index]], lty = 2)
    graphics::lines(curve$x, curve$posterior, col = colour[[index]], lwd = 2)
  }
  # A point mass has no density, so it is only marked on the axis.
  graphics::points(masses$value, numeric(nrow(masses)), pch = 17, cex = 1.3, col = colour[match(masses$name, names)])
  top_legend(names, fill = colour, border = NA)
  invisible(x)
}

plot.bayesevidence_predictions <- function(x, ...) {
  names <- utils::head(unique(x$predictions$name), 7)
  shown <- x$predictions[x$predictions$name %in% names, ]
  shown <- shown[order(shown$outcome), ]
  empty_plot(list(
    x = range(likely_outcomes(shown), x$observed$outcome), y = range(0, shown$value, finite = TRUE),
    xlab = x$statistic, ylab = if (x$kind == "density") "Density" else "Probability"
  ), list(...))
  colour <- colours(length(names))
  type <- if (x$kind == "probability" && length(unique(shown$outcome)) <= 100) "o" else "l"
  for (index in seq_along(names)) {
    own <- shown[shown$name == names[[index]], ]
    graphics::lines(own$outcome, own$value, type = type, pch = 20, lwd = 2, col = colour[[index]])
  }
  graphics::abline(v = x$observed$outcome, lty = 2)
  top_legend(names, fill = colour, border = NA)
  invisible(x)
}

# Drawn from the logs, which are finite where the factors overflow.
factor_plot <- function(x, at, logs, label, marks, type, options) {
  decades <- logs / log(10)
  limits <- range(-0.5, 0.5, decades, marks, finite = TRUE)
  empty_plot(list(x = range(at), y = limits, xlab = label, ylab = paste("Bayes factor,", over(x)), yaxt = "n"), options)
  ticks <- if (diff(limits) < 2.5) log10(c(outer(c(1, 2, 5), 10^(-3:2)))) else unique(round(pretty(limits)))
  labels <- ifelse(abs(ticks) < 3.5, as.character(signif(10^ticks, 1)), sprintf("1e%.0f", ticks))
  graphics::axis(2, ticks, labels, las = 1, cex.axis = 0.85)
  graphics::abline(h = c(0, marks), col = "grey60", lty = c(1, rep(2, length(marks))))
  graphics::lines(at[order(at)], decades[order(at)], type = type, pch = 20, lwd = 2, col = colours(1))
}

plot.bayesevidence_robustness <- function(x, ...) {
  factor_plot(x, x$curve$value, x$curve$log_bayes_factor, x$field, NULL, "l", list(...))
  if (!is.null(x$chosen)) graphics::points(x$chosen$value, x$chosen$log_bayes_factor / log(10), pch = 19)
  invisible(x)
}

plot.bayesevidence_sequential <- function(x, ...) {
  factor_plot(x, x$looks$look, x$looks$log_bayes_factor, "Look", c(-1, 1) * log10(x$threshold), "o", list(...))
  invisible(x)
}

forest <- function(labels, medians, lower, upper, title, options, no_effect = 0) {
  rows <- rev(seq_along(labels))
  old <- make_room_for(labels)
  on.exit(graphics::par(old))
  empty_plot(list(
    x = range(no_effect, lower, upper, finite = TRUE), y = range(rows) + c(-0.5, 0.5), yaxt = "n", ylab = "", xlab = title
  ), options)
  graphics::axis(2, rows, labels, las = 1, tick = FALSE)
  graphics::abline(v = no_effect, col = "grey60", lty = 2)
  graphics::segments(lower, rows, upper, col = colours(1), lwd = 2)
  graphics::points(medians, rows, pch = 19, col = colours(1))
}
