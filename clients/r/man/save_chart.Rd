\name{save_chart}
\alias{save_chart}
\title{Save the service's own chart}
\description{Sends a result's request again, and writes the chart that the service draws.}
\usage{save_chart(result, file, service = evidence_service(), chart = NULL)}
\arguments{
\item{result}{The result of \code{\link{evidence}} or one of the \link{analyses}.}
\item{file}{A name that ends in \code{.svg}, \code{.png}, or \code{.json} for Vega-Lite.}
\item{service}{An \code{\link{evidence_service}}. A result does not remember its own, so that it never holds a key.}
\item{chart}{For the posterior of a meta-analysis, \code{"forest"} (the default) or \code{"funnel"}.}
}
\value{\code{file}, invisibly.}
\examples{
if (service_is_up()) save_chart(evidence(binom.test(41, 60)), tempfile(fileext = ".svg"))
}
