\name{analyses}
\alias{analyses}
\alias{evidence_posterior}
\alias{evidence_predictions}
\alias{evidence_robustness}
\alias{evidence_sequential}
\alias{evidence_design}
\title{Posteriors, predictions, robustness, sequential looks and designs}
\description{Five analyses of the hypotheses that \code{\link{evidence}} weighs. All but the first follow one comparison.}
\usage{
evidence_posterior(object, ..., level = NULL, at = NULL, points = NULL,
  terms = NULL, contrasts = NULL, given = NULL, service = evidence_service())
evidence_predictions(object, ..., outcomes = NULL, observed = NULL,
  statistic = NULL, service = evidence_service())
evidence_robustness(object, ..., vary = NULL, threshold = NULL,
  given = NULL, service = evidence_service())
evidence_sequential(looks, ..., threshold = NULL, cumulative = NULL,
  given = NULL, service = evidence_service())
evidence_design(object, ..., threshold = NULL, truths = NULL, target = NULL,
  looks = NULL, service = evidence_service())
}
\arguments{
\item{object, ..., given, service}{As for \code{\link{evidence}}. Predictions and designs take a study, which is a type
  and its sizes with no outcome.}
\item{level}{The probability within each interval; 0.95 by default.}
\item{at}{Values of the parameter at which to give the evidence ratio.}
\item{points}{The length of each curve; 201 by default.}
\item{terms}{For a linear model, the fixed terms to fit. By default all.}
\item{contrasts}{For a linear model, lists of \code{name}, \code{term} and named \code{weights}. By default every pair
  of levels.}
\item{outcomes}{The outcomes to predict. By default all, or a grid that covers them.}
\item{observed}{An outcome to report on its own.}
\item{statistic}{For a t test, \code{"t"} or \code{"d"}.}
\item{vary}{The scales to try, or a list of \code{hypothesis}, \code{field}, and either \code{values} or \code{from},
  \code{to} and \code{points}.}
\item{looks}{The data so far at each look: a list of anything that \code{\link{as_summary}} takes, or a data frame of
  fields with \code{type} as a column or an argument. For a design, the rising values of the study's first size at
  which it may stop.}
\item{cumulative}{\code{FALSE} where each look holds only its own new counts, which are then added up.}
\item{threshold}{The Bayes factor, either way, that counts as compelling; 10 by default.}
\item{truths}{A named list of \link{priors} from which the data may come. By default the two hypotheses.}
\item{target}{A list of \code{truth}, \code{favors} and \code{probability}, to find the smallest study that reaches it.}
}
\value{
A list with the service's \code{summary} sentence, and \code{print}, \code{plot} and \code{as.data.frame} methods. The last gives the first part named here.
\describe{
\item{Posterior}{\code{posteriors}, \code{averaged}, \code{curves}, \code{point_masses}, \code{support_intervals}, \code{at};
  for a meta-analysis, \code{effect} (given that there is one), \code{prediction}, \code{moderators},
  \code{heterogeneity} and \code{studies}}
\item{Posterior of a linear model}{\code{effects}, \code{contrasts}. \code{plot} takes the \code{term} to draw}
\item{Posterior of several proportions}{\code{arms}, \code{probability_differ}}
\item{Predictions}{\code{predictions}, with a row for each hypothesis and outcome; \code{observed}}
\item{Robustness}{\code{curve}, \code{chosen}, \code{maximum}, \code{regions}, \code{crossings}}
\item{Sequential}{\code{looks}, \code{first_crossing}, \code{crossings}}
\item{Design}{\code{outcomes}, \code{study}; with \code{looks}, \code{by_look}}
}
}
\examples{
if (service_is_up()) {
  plot(evidence_posterior("correlation", r = 0.34, n = 60))
  evidence_design("t_test", n1 = 50, n2 = 50)
}
}
