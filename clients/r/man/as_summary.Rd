\name{as_summary}
\alias{as_summary}
\title{Summarise a table, test or fit}
\description{
Works out the summary that \code{\link{evidence}} sends, with no request. What the service's models do not cover is an
error of class \code{bayesevidence_refused}, which gives the cure. Add a method to teach every analysis a new class.
}
\usage{as_summary(object, ...)}
\arguments{
\item{object}{See below.}
\item{...}{The named arguments listed for its class.}
}
\details{
\describe{
\item{A type's name, or a list with a \code{type}}{Takes that type's fields, which the service lists at \code{/docs}.
  An \code{NA} in raw \code{x} or \code{y} drops that value, or that pair.}
\item{A type's name and a formula}{With \code{data}, as in \code{as_summary("t_test", len ~ supp, data = ToothGrowth)}.
  Takes \code{groups}, \code{success}, \code{missing}, \code{levels} and the type's other fields. The service
  reduces the rows.}
\item{A two-way \code{table} or matrix of counts}{Needs \code{sampling}: \code{"joint"}, \code{"rows"},
  \code{"columns"}, \code{"hypergeometric"} or \code{"poisson"}. Takes \code{concentration}.}
\item{\code{t.test}}{One-sample, paired, or with \code{var.equal = TRUE}, which needs \code{n1} or \code{n2}. The effect
  size is measured from its \code{mu}. For Welch's model, give the groups themselves, with \code{variances = "unequal"}.}
\item{\code{cor.test}, \code{binom.test}}{Pearson's or Kendall's correlation. With ties, Kendall's needs \code{n}. The
  binomial's \code{p} is the null value.}
\item{\code{prop.test}}{Needs the trials, as \code{n}. The first of two groups is the treatment, and two groups take \code{measure}.}
\item{\code{poisson.test}}{One rate needs a \code{prior}, and its \code{r} is the null value. Of two, the first is the
  treatment's, and the second exposure is the unit.}
\item{Ranks}{A \code{wilcox.test} keeps too little. Give its vectors to the type \code{"mann_whitney"} or
  \code{"signed_rank"}.}
\item{\code{lm} with numeric predictors}{Against the intercept, or against the nested fit \code{null_model}. With
  \code{subsets = TRUE}, every subset of the predictors.}
\item{A formula}{With \code{data}, and random terms as in lme4. Every model within the formula is weighed. Factors,
  text, logicals and groups are factors, and a factor keeps the order of its levels. The service asks about numbers
  that could be levels or amounts: list those in \code{factors} or \code{covariates}. Takes \code{missing},
  \code{levels} and \code{variances}. Other columns of \code{data} are sent as codes, to check independence.}
\item{\code{aov}, \code{lmer}, or \code{lm} with factors}{The same, for the rows of the fit. Random terms are independent.
  One to four fully crossed factors are summarised as their cells, though an analysis sends the rows where it can.}
\item{A formula with a \code{family}}{\code{"binomial"}, \code{"poisson"}, \code{"negative_binomial"}, \code{"ordinal"}
  or \code{"cox"}, or a family as for \code{glm}. The formula may use \code{cbind}, \code{Surv}, \code{strata} and
  \code{offset}. A factor's second level is the success, and a status coded 1 and 2 has 2 as its event, unless
  \code{success} names another.}
\item{\code{glm}, \code{glmer}, \code{glm.nb}, \code{glmer.nb}, \code{polr}, \code{clm}, \code{clmm}, \code{coxph}}{The
  rows of the fit, with its family. Links are the logit and the log, and ties are Efron's. Weights must be the trials of
  a proportion, or whole counts of the cases in a category.}
\item{\code{aov} with \code{Error()}}{Each stratum below the residual is a random term, so \code{Error(id / (a * b))} has
  random slopes and \code{Error(id)} has none. The design need not be balanced.}
\item{A frame from metafor's \code{escalc}}{A meta-analysis, with the frame's measure and labels. \code{moderators} and
  \code{cluster} name its columns. \code{publication_bias} is \code{"positive"} or \code{"negative"}, the side that
  journals favor. Studies with no effect size are left out, with a warning.}
\item{\code{rma}, \code{rma.mv}}{The studies that the fit used, with its measure, labels and moderators. The random terms of
  an \code{rma.mv} must be \code{~ 1 | cluster/id}, and its \code{V} must be diagonal. Takes \code{publication_bias},
  and \code{measure} where the fit has none. Weights, interactions and fixed-effect fits are refused.}
}
A test's \code{alternative} carries over, unless you pass \code{alternative} or \code{hypotheses}.
}
\value{A list: the \code{data} of a request.}
\examples{
str(as_summary(cor.test(mtcars$mpg, mtcars$wt)))
as_summary(aov(breaks ~ wool * tension, warpbreaks))$cells
}
