\name{evidence_service}
\alias{evidence_service}
\alias{service_is_up}
\title{The service to ask}
\description{Where requests go, and with what key.}
\usage{
evidence_service(url = Sys.getenv("BAYESEVIDENCE_URL"),
  key = Sys.getenv("BAYESEVIDENCE_KEY"), tries = 5, timeout = 300)
service_is_up(service = evidence_service())
}
\arguments{
\item{url}{The address. Empty means \code{http://127.0.0.1:8000}.}
\item{key}{The bearer key. Empty means none.}
\item{tries}{How often to ask a busy service, waiting as long as its \code{Retry-After} says.}
\item{timeout}{The seconds to wait for each answer.}
\item{service}{The result of \code{evidence_service()}.}
}
\section{Errors}{
Errors have the class \code{bayesevidence_error}, and one more that starts with \code{bayesevidence_} and ends in
\code{refused} (turned down in R), \code{unreachable}, \code{http} (not an answer of the service), or the service's
problem: \code{invalid}, \code{unauthorized}, \code{too_large} or \code{busy}. Refusals and problems hold \code{errors}, a
data frame of \code{field} and \code{detail}. Problems also hold the HTTP \code{status}.
}
\value{A value for the \code{service} argument of other functions. \code{service_is_up()} gives \code{TRUE} or \code{FALSE}.}
\examples{
evidence_service()
}
