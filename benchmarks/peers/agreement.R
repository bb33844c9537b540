# Takes simulated data and R's own data sets, and prints as JSON each request with BayesFactor's log Bayes factors and its own errors.
suppressMessages(library(BayesFactor))
options(BFprogress = FALSE)
set.seed(1)
cases <- list()

add <- function(name, data, bf, test = NULL, models = NULL) {
  found <- if (is.list(bf)) bf else extractBF(bf, logbf = TRUE)
  error <- if (is.list(bf) && !is.data.frame(bf)) bf$properror else found$error
  cases[[length(cases) + 1]] <<- list(
    name = name, request = list(data = data, test = test),
    logs = I(found$bf), errors = I(error), models = models
  )
}
terms_of <- function(bf) lapply(strsplit(unname(names(bf)$numerator), " + ", fixed = TRUE), function(x) I(x[!grepl("id", x)]))

x <- rnorm(30, 0.5)
y <- 0.4 * x + rnorm(30)
z <- rnorm(45)
add("one-sample t", list(type = "t_test", x = x, mu = 0.1), ttestBF(x, mu = 0.1))
add("paired t", list(type = "t_test", x = x, y = y, paired = TRUE), ttestBF(x, y, paired = TRUE))
add("two-sample t", list(type = "t_test", x = x, y = z), ttestBF(x, z, rscale = "wide"), list(scale = "wide"))
add("one-sided t", list(type = "t_test", x = x, y = z), ttestBF(x, z, nullInterval = c(0, Inf))[1], list(alternative = "greater"))
parts <- ttestBF(x, z, nullInterval = c(-0.1, 0.1))
add("interval t", list(type = "t_test", x = x, y = z), parts[2] / parts[1], list(null_interval = c(-0.1, 0.1), units = "sd"))
add("binomial", list(type = "binomial", successes = 21, trials = 50), proportionBF(21, 50, 0.3), list(null_value = 0.3))
add("correlation", list(type = "correlation", x = x, y = y), correlationBF(x, y))
add("one-sided r (approximate)", list(type = "correlation", x = x, y = y), correlationBF(x, y, nullInterval = c(0, 1))[1], list(alternative = "greater"))
# correlationBF integrates Jeffreys's approximation to the likelihood. This is the same routine with the exact one.
exact <- BayesFactor:::.bfCorNumerical(30, cor(x, y), 1 / 3, 0, 1, approx = FALSE)
add("one-sided r (exact)", list(type = "correlation", x = x, y = y), list(bf = log(2 * exact$value), properror = 0), list(alternative = "greater"))
studies <- data.frame(type = "t_test", t = c(2.1, 0.9, 1.7), n1 = c(30, 24, 55), n2 = c(30, 26, 50))
add("pooled t", list(type = "pooled", studies = studies), meta.ttestBF(studies$t, studies$n1, studies$n2))

plans <- list(joint = "jointMulti", rows = "indepMulti", columns = "indepMulti", poisson = "poisson", hypergeometric = "hypergeom")
for (plan in names(plans)) for (concentration in c(1, 2.5)) {
  size <- if (plan == "hypergeometric") c(2, 2) else c(3, 4)
  counts <- matrix(rpois(prod(size), runif(prod(size), 5, 25)), size[1])
  margin <- switch(plan, rows = "rows", columns = "cols")
  add(
    paste("table,", plan, concentration),
    list(type = "contingency", table = counts, sampling = plan, concentration = concentration),
    contingencyTableBF(counts, plans[[plan]], fixedMargin = margin, priorConcentration = concentration)
  )
}

add("one-way F", list(type = "one_way_anova", f = 4.2, groups = 4, n_per_group = 15), oneWayAOV.Fstat(4.2, 15, 4))
sample <- data.frame(matrix(rnorm(240), 60))
sample$y <- sample$X1 / 2 + sample$X2 / 4 + rnorm(60)
r_squared <- summary(lm(y ~ ., sample))$r.squared
add("regression", list(type = "regression", n = 60, predictors = 4, r_squared = r_squared), linearReg.R2stat(60, 4, r_squared))
bf <- regressionBF(y ~ ., sample)
add("all subsets", list(type = "regression_matrix", n = 60, variables = names(sample), outcome = "y", correlations = cor(sample)), bf, models = terms_of(bf))

add_cells <- function(name, d, factors) {
  cells <- do.call(rbind, lapply(split(d, d[factors]), function(cell) {
    data.frame(cell[1, factors, drop = FALSE], n = nrow(cell), mean = mean(cell$y), sd = sd(cell$y))
  }))
  bf <- anovaBF(reformulate(paste(factors, collapse = "*"), "y"), d, iterations = 1e5)
  add(name, list(type = "anova", factors = I(factors), cells = cells), bf, models = terms_of(bf))
}
d <- expand.grid(a = factor(1:2), b = factor(1:3), copy = 1:12)
d$y <- rnorm(nrow(d), as.integer(d$a) * 0.6 + as.integer(d$b) * 0.3)
add_cells("equal cells", d, c("a", "b"))
add_cells("unequal cells", d[-sample.int(nrow(d), 20), ], c("a", "b"))
add_cells("unequal groups", d[-sample.int(nrow(d), 20), ], "b")

d <- expand.grid(a = factor(1:2), b = factor(1:2), id = factor(1:12))
d$g <- factor(as.integer(d$id) %% 2)
d$y <- rnorm(nrow(d), as.integer(d$a) * 0.7) + rnorm(12)[d$id] + rnorm(24, sd = 0.5)[interaction(d$id, d$a)]
table_of <- function(formula, d, factors) {
  squares <- list()
  blocks <- summary(aov(formula, d))
  for (block in names(blocks)) {
    lines <- blocks[[block]][[1]]
    squares[sub("Residuals", sub("Error: id", "subject", block), trimws(rownames(lines)))] <- lines[["Sum Sq"]]
  }
  list(type = "anova_table", subjects = 12, factors = data.frame(name = factors, levels = 2, within = factors != "g"), sums_of_squares = squares)
}
within <- table_of(y ~ a * b + Error(id / (a * b)), d, c("a", "b"))
bf <- anovaBF(y ~ a * b + id, d, whichRandom = "id", iterations = 1e5)
add("within, no slopes", within, bf, list(random_slopes = FALSE), terms_of(bf))
fit <- function(fixed) lmBF(reformulate(c(fixed, "id", "a:id", "b:id"), "y"), d, whichRandom = c("id", "a:id", "b:id"), iterations = 1e5)
bf <- c(fit("a"), fit(c("a", "b", "a:b"))) / fit(NULL)
add("within, slopes", within, bf, models = terms_of(bf))
half <- d[d$b == 1, ]
bf <- anovaBF(y ~ g * a + id, half, whichRandom = "id", iterations = 1e5)
add("mixed", table_of(y ~ g * a + Error(id / a), half, c("g", "a")), bf, models = terms_of(bf))

# R's own data sets. Ours gets the columns as they are, with a formula.
add_table <- function(name, type, formula, frame, bf, ..., test = NULL) {
  columns <- as.list(frame[all.vars(formula)])
  add(paste(name, "(table)"), list(type = type, formula = deparse1(formula), table = columns, ...), bf, test)
}
add_table("ToothGrowth", "t_test", len ~ supp, ToothGrowth, ttestBF(formula = len ~ supp, data = ToothGrowth), variances = "equal")
add_table(
  "sleep", "t_test", extra ~ group | ID, sleep,
  with(sleep, ttestBF(extra[group == 2], extra[group == 1], paired = TRUE, nullInterval = c(0, Inf)))[1],
  groups = c("2", "1"), test = list(alternative = "greater")
)
add_table(
  "chickwts", "t_test", log(weight) ~ feed, chickwts,
  with(chickwts, ttestBF(log(weight[feed == "linseed"]), log(weight[feed == "soybean"]), nullInterval = c(-Inf, 0)))[1],
  groups = c("linseed", "soybean"), variances = "equal", test = list(alternative = "less")
)
add_table("anorexia", "t_test", Pair(Postwt, Prewt) ~ 1, MASS::anorexia, with(MASS::anorexia, ttestBF(Postwt, Prewt, paired = TRUE)))
add_table("morley", "t_test", Speed ~ 1, morley, ttestBF(morley$Speed, mu = 835), mu = 835)
add_table("mtcars", "correlation", ~ mpg + qsec, mtcars, correlationBF(mtcars$mpg, mtcars$qsec))
add_table("airquality", "correlation", ~ log(Ozone) + Solar.R, airquality, with(na.omit(airquality[1:2]), correlationBF(log(Ozone), Solar.R)))
add_table("iris", "correlation", ~ Sepal.Length + Sepal.Width, iris, correlationBF(iris$Sepal.Length, iris$Sepal.Width))
add_table(
  "infert", "contingency", ~ education + induced, infert,
  contingencyTableBF(xtabs(~ education + induced, infert), "indepMulti", fixedMargin = "rows"), sampling = "rows"
)
students <- as.data.frame(HairEyeColor)
add_table(
  "HairEyeColor", "contingency", Freq ~ Hair + Sex, students,
  contingencyTableBF(xtabs(Freq ~ Hair + Sex, students), "jointMulti"), sampling = "joint"
)

cat(jsonlite::toJSON(cases, auto_unbox = TRUE, digits = I(17), null = "null", na = "null"), "\n")
