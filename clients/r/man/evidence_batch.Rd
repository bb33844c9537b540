\name{evidence_batch}
\alias{evidence_batch}
\title{A Bayes factor for each row of a data frame}
\description{Sends the columns that are fields of \code{type}, in blocks of rows. Of the others it sends only the names,
and whether they hold numbers.}
\usage{
evidence_batch(data, type = unique(as.character(data[["type"]])), ...,
  columns = NULL, set = NULL, given = NULL, find = FALSE,
  service = evidence_service())
}
\arguments{
\item{data}{A data frame with one summary in each row. An \code{NA} is an absent field. With a formula or
  \code{outcomes}, each row is an observation. With \code{find}, a text.}
\item{type}{The data type of every row, such as \code{"t_test"}.}
\item{...}{What to ask, as for \code{\link{evidence}}, with one comparison. \code{variances} is set for every row.
  Observations take a formula, \code{outcomes} (names or patterns), \code{by}, and the fields of their type. A
  \code{"correlation"} or \code{"kendall"} with \code{outcomes} and no formula is a matrix, which \code{\link{save_chart}} draws.}
\item{columns}{The columns that hold fields under other names, as in \code{c(t = "t_value")}. \code{c(d = NA)} keeps a
  column \code{d} from being read.}
\item{set}{Fields that are the same in every row, as in \code{list(design = "paired")}.}
\item{given}{Earlier data that every row learns from first.}
\item{find}{Whether to find the reported statistics in a text.}
\item{service}{An \code{\link{evidence_service}}.}
}
\value{
\code{data}, with the columns \code{bayes_factor}, \code{log_bayes_factor}, \code{posterior_probability}, \code{favors},
\code{strength}, \code{numerical_error}, \code{problem}, \code{problem_code} and \code{read_as} added. A bad row has only its \code{problem}, and there is then
one warning of class \code{bayesevidence_failed_rows}.
For observations or a text, a new data frame with a row for each outcome, pair of columns or statistic.
}
\examples{
if (service_is_up()) evidence_batch(data.frame(t = c(2.1, 0.4), n1 = 20), "t_test")
}
