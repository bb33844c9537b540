\name{evidence}
\alias{evidence}
\alias{evidence.default}
\alias{bayesevidence}
\title{Weigh hypotheses against data}
\description{Asks a bayes-evidence service for Bayes factors, marginal likelihoods and posterior odds.}
\usage{
evidence(object, ...)
\method{evidence}{default}(object, ..., given = NULL, service = evidence_service())
}
\arguments{
\item{object}{The name of a data type, a table, a test, a fit, or anything else that \code{\link{as_summary}} takes.}
\item{...}{Named arguments that say what to ask, as below. All others go to \code{\link{as_summary}}.}
\item{given}{Earlier data of the same type, which the hypotheses learn from first.}
\item{service}{An \code{\link{evidence_service}}.}
}
\section{What to ask}{
With none of these, you get the default test for the data.
\describe{
\item{\code{alternative}}{\code{"two.sided"}, \code{"greater"} or \code{"less"}.}
\item{\code{scale}}{The default prior's scale: a number, \code{"medium"}, \code{"wide"} or \code{"ultrawide"}.}
\item{\code{null_value}, \code{null_interval}}{The value, or the interval, under H0.}
\item{\code{units}}{What those are measured in: \code{"sd"} or \code{"raw"} for a t test from means or raw data, and
  \code{"log"} or \code{"raw"} for a ratio.}
\item{\code{prior}, \code{prior_odds}}{A prior for H1, and its odds over H0.}
\item{\code{model_prior}, \code{random_scale}, \code{random_slopes}, \code{intercept}}{Options of the linear models.}
\item{\code{unit}, \code{moderator_scale}}{Options of a meta-analysis. A mean difference from metafor needs \code{unit},
  the outcome's standard deviation.}
\item{\code{confirm}}{The codes of doubts, as in an error's \code{codes}, where the data are as you meant.}
\item{\code{test}}{Any of the above, as a list.}
\item{\code{hypotheses}}{A named list. Each entry is one of the \link{priors}, a \code{\link{hypothesis}}, or a
  model's terms as a character vector.}
\item{\code{compare}}{The names of a numerator and a denominator, or a list of such pairs. A side may be a set, as in
  \code{list(numerator = c("H1", "H2"), denominator = "H0")}.}
}
}
\value{
A list with \code{summary}, the sentence to lead with; \code{read_as}, which says how the data were understood; and
the data frames \code{comparisons}, \code{hypotheses} and, where there are many models, \code{inclusion}.
With \code{publication_bias}, it also has \code{bias_models}.
It has \code{print}, \code{plot} and \code{as.data.frame} methods; the last gives the comparisons.

A Bayes factor too large for a double is \code{Inf}, beside its finite log. A hypothesis that the data rule out has the
log \code{-Inf}, and a comparison of two such is \code{NaN}.
}
\seealso{\link{analyses}, \code{\link{evidence_batch}}, \code{\link{evidence_report}}, \code{\link{save_chart}}}
\examples{
if (service_is_up()) {
  print(evidence("t_test", t = 2.8, n1 = 40, n2 = 40))
  evidence(binom.test(41, 60), hypotheses = list(fair = prior_point(0.5), biased = prior_beta(6, 4)))
}
}
