# Generated from schemas/ by `make openapi`.
openapi: 3.1.0
info:
  title: bayes-evidence
  version: 0.3.0
  description: Send a data summary and rival hypotheses. Get marginal likelihoods, Bayes factors and posterior odds,
    computed without sampling. Logs are natural. In a request, `null` stands for an absent field.
  license:
    name: MIT
    identifier: MIT
paths:
  /v1/evidence:
    post:
      operationId: evidence
      summary: How strongly do the data favor each hypothesis?
      security:
      - {}
      - key: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvidenceRequest'
            examples:
              working_memory:
                summary: Working memory
                value:
                  data:
                    type: t_test
                    d: 0.2
                    n1: 40
                    n2: 40
              informed_t_test:
                summary: Informed t test
                value:
                  data:
                    type: t_test
                    t: 1.9
                    n1: 48
                    n2: 51
                  test:
                    alternative: greater
                    prior:
                      type: student_t
                      location: 0.35
                      scale: 0.102
                      df: 3
              anova:
                summary: ANOVA
                value:
                  data:
                    type: anova
                    factors:
                    - drug
                    - therapy
                    cells:
                    - drug: placebo
                      therapy: 'no'
                      n: 20
                      mean: 10.1
                      sd: 3.2
                    - drug: placebo
                      therapy: 'yes'
                      n: 20
                      mean: 11.4
                      sd: 2.9
                    - drug: active
                      therapy: 'no'
                      n: 20
                      mean: 12.3
                      sd: 3.1
                    - drug: active
                      therapy: 'yes'
                      n: 20
                      mean: 14.0
                      sd: 3.3
              linear_model:
                summary: Linear model
                value:
                  data:
                    type: linear_model
                    formula: score ~ group + age
                    table:
                      score:
                      - 12.1
                      - 14.3
                      - 11.8
                      - 15.2
                      - 13.0
                      - 16.9
                      - 15.4
                      - 18.1
                      - 14.7
                      - 17.5
                      group:
                      - control
                      - control
                      - control
                      - control
                      - control
                      - treated
                      - treated
                      - treated
                      - treated
                      - treated
                      age:
                      - 23
                      - 35
                      - 28
                      - 41
                      - 30
                      - 33
                      - 26
                      - 44
                      - 22
                      - 38
              ordered_doses:
                summary: Ordered doses
                value:
                  data:
                    type: linear_model
                    formula: relief ~ dose + (1 | id)
                    table:
                      relief:
                      - 3.1
                      - 4.0
                      - 5.2
                      - 2.2
                      - 3.6
                      - 3.9
                      - 4.4
                      - 4.3
                      - 6.1
                      - 3.0
                      - 4.4
                      - 4.6
                      dose:
                      - low
                      - mid
                      - high
                      - low
                      - mid
                      - high
                      - low
                      - mid
                      - high
                      - low
                      - mid
                      - high
                      id:
                      - 1
                      - 1
                      - 1
                      - 2
                      - 2
                      - 2
                      - 3
                      - 3
                      - 3
                      - 4
                      - 4
                      - 4
                  hypotheses:
                  - name: none
                    terms: []
                  - name: any
                    terms:
                    - dose
                  - name: rising
                    terms:
                    - dose
                    constraints:
                    - term: dose
                      increasing:
                      - low
                      - mid
                      - high
              estimate_and_standard_error:
                summary: Estimate and standard error
                value:
                  data:
                    type: estimate
                    estimate: 5.5
                    se: 2.1
                  test:
                    scale: 4
              hazard_ratio:
                summary: Hazard ratio
                value:
                  data:
                    type: estimate
                    ratio: 0.81
                    ci_lower: 0.67
                    ci_upper: 0.98
              mann_whitney:
                summary: Mann–Whitney
                value:
                  data:
                    type: mann_whitney
                    x:
                    - 12
                    - 31
                    - 18
                    - 44
                    - 27
                    - 95
                    - 23
                    y:
                    - 9
                    - 14
                    - 11
                    - 25
                    - 8
                    - 16
              ratings:
                summary: Ratings
                value:
                  data:
                    type: mann_whitney
                    counts:
                    - - 2
                      - 4
                      - 7
                      - 9
                      - 6
                    - - 5
                      - 8
                      - 8
                      - 4
                      - 2
              one_way_anova:
                summary: One-way ANOVA
                value:
                  data:
                    type: one_way_anova
                    f: 4.85
                    groups: 3
                    n_per_group: 10
              repeated_measures_anova:
                summary: Repeated-measures ANOVA
                value:
                  data:
                    type: anova_table
                    subjects: 24
                    factors:
                    - name: group
                      levels: 2
                    - name: time
                      levels: 3
                      within: true
                    sums_of_squares:
                      group: 14.2
                      time: 21.6
                      group:time: 3.1
                      subject: 118.4
                      residual: 61.9
              signed_ranks:
                summary: Signed ranks
                value:
                  data:
                    type: signed_rank
                    x:
                    - 7
                    - 9
                    - 6
                    - 8
                    - 10
                    - 7
                    - 12
                    - 8
                    y:
                    - 5
                    - 6
                    - 6
                    - 9
                    - 6
                    - 4
                    - 7
                    - 7
              correlation:
                summary: Correlation
                value:
                  data:
                    type: correlation
                    r: 0.34
                    n: 60
              partial_correlation:
                summary: Partial correlation
                value:
                  data:
                    type: correlation
                    r: 0.29
                    n: 60
                    controls: 2
              rank_correlation:
                summary: Rank correlation
                value:
                  data:
                    type: kendall
                    tau: 0.28
                    n: 40
              all_subsets_of_predictors:
                summary: All subsets of predictors
                value:
                  data:
                    type: regression_matrix
                    n: 80
                    variables:
                    - score
                    - sleep
                    - practice
                    - coffee
                    outcome: score
                    correlations:
                    - - 1
                      - 0.35
                      - 0.5
                      - 0.05
                    - - 0.35
                      - 1
                      - 0.2
                      - -0.3
                    - - 0.5
                      - 0.2
                      - 1
                      - 0.1
                    - - 0.05
                      - -0.3
                      - 0.1
                      - 1
              regression:
                summary: Regression
                value:
                  data:
                    type: regression
                    n: 120
                    predictors: 3
                    r_squared: 0.14
              toast:
                summary: Toast
                value:
                  data:
                    type: binomial
                    successes: 30
                    trials: 50
                  hypotheses:
                  - name: fair
                    prior:
                      type: point
                      value: 0.5
                  - name: murphy
                    prior:
                      type: beta
                      alpha: 4
                      beta: 4
                      lower: 0.5
              smoking_poll:
                summary: Smoking poll
                value:
                  data:
                    type: binomial
                    successes: 62
                    trials: 100
                  hypotheses:
                  - name: Paul
                    prior:
                      type: beta
                      alpha: 210
                      beta: 90
                  - name: Carole
                    prior:
                      type: beta
                      alpha: 180
                      beta: 120
              contingency_table:
                summary: Contingency table
                value:
                  data:
                    type: contingency
                    table:
                    - - 162
                      - 196
                    - - 110
                      - 247
                    sampling: rows
              counts_in_categories:
                summary: Counts in categories
                value:
                  data:
                    type: multinomial
                    counts:
                    - 315
                    - 101
                    - 108
                    - 32
                    expected:
                    - 9
                    - 3
                    - 3
                    - 1
              ordered_categories:
                summary: Ordered categories
                value:
                  data:
                    type: multinomial
                    counts:
                    - 12
                    - 19
                    - 34
                    labels:
                    - small
                    - medium
                    - large
                  hypotheses:
                  - name: equal
                    proportions:
                    - 1
                    - 1
                    - 1
                  - name: rising
                    constraints:
                    - increasing:
                      - small
                      - medium
                      - large
                  - name: free
              event_rate:
                summary: Event rate
                value:
                  data:
                    type: poisson
                    events: 14
                    exposure: 4.5
                  test:
                    null_value: 2
                    prior:
                      type: gamma
                      shape: 2
                      rate: 1
              several_arms:
                summary: Several arms
                value:
                  data:
                    type: proportions
                    arms:
                    - name: control
                      successes: 200
                      trials: 10000
                    - name: short form
                      successes: 262
                      trials: 10000
                    - name: new photo
                      successes: 211
                      trials: 10000
                  test:
                    scale: 0.2
              a_b_test:
                summary: A/B test
                value:
                  data:
                    type: two_proportions
                    treatment_successes: 250
                    treatment_trials: 10000
                    control_successes: 200
                    control_trials: 10000
              non_inferiority_in_rates:
                summary: Non-inferiority in rates
                value:
                  data:
                    type: two_proportions
                    treatment_successes: 164
                    treatment_trials: 200
                    control_successes: 170
                    control_trials: 205
                    measure: risk_difference
                  hypotheses:
                  - name: inferior
                    prior:
                      type: normal
                      sd: 0.1
                      upper: -0.1
                  - name: not inferior
                    prior:
                      type: normal
                      sd: 0.1
                      lower: -0.1
              two_rates:
                summary: Two rates
                value:
                  data:
                    type: two_rates
                    treatment_events: 18
                    treatment_exposure: 1210
                    control_events: 37
                    control_exposure: 1185
              meta_analysis:
                summary: Meta-analysis
                value:
                  data:
                    type: meta_analysis
                    measure: smd
                    studies:
                    - estimate: 0.42
                      se: 0.18
                    - estimate: 0.11
                      se: 0.14
                    - estimate: 0.35
                      se: 0.21
                    - estimate: 0.28
                      se: 0.1
              meta_analysis_of_odds_ratios_allowing_for_publication_bias:
                summary: Meta-analysis of odds ratios, allowing for publication bias
                value:
                  data:
                    type: meta_analysis
                    measure: log_odds_ratio
                    publication_bias: negative
                    studies:
                    - label: Trial A
                      ratio: 0.45
                      ci_lower: 0.21
                      ci_upper: 0.96
                    - label: Trial B
                      ratio: 0.62
                      ci_lower: 0.39
                      ci_upper: 0.99
                    - label: Trial C
                      ratio: 0.38
                      ci_lower: 0.15
                      ci_upper: 0.96
                    - label: Trial D
                      ratio: 0.81
                      ci_lower: 0.6
                      ci_upper: 1.09
                    - label: Trial E
                      ratio: 0.97
                      ci_lower: 0.84
                      ci_upper: 1.12
              meta_analysis_of_counts_with_a_moderator:
                summary: Meta-analysis of counts, with a moderator
                value:
                  data:
                    type: meta_analysis
                    measure: log_risk_ratio
                    moderators:
                    - dose
                    studies:
                    - treatment_successes: 18
                      treatment_trials: 120
                      control_successes: 21
                      control_trials: 118
                      dose: low
                    - treatment_successes: 40
                      treatment_trials: 310
                      control_successes: 47
                      control_trials: 305
                      dose: low
                    - treatment_successes: 9
                      treatment_trials: 64
                      control_successes: 10
                      control_trials: 66
                      dose: low
                    - treatment_successes: 11
                      treatment_trials: 150
                      control_successes: 27
                      control_trials: 148
                      dose: high
                    - treatment_successes: 23
                      treatment_trials: 260
                      control_successes: 45
                      control_trials: 255
                      dose: high
                    - treatment_successes: 0
                      treatment_trials: 40
                      control_successes: 5
                      control_trials: 41
                      dose: high
              meta_analysis_of_means_with_clusters:
                summary: Meta-analysis of means, with clusters
                value:
                  data:
                    type: meta_analysis
                    measure: smd
                    studies:
                    - mean1: 24.1
                      sd1: 5.2
                      n1: 40
                      mean2: 21.3
                      sd2: 5.6
                      n2: 42
                      cluster: Lab A
                    - mean1: 25.0
                      sd1: 4.9
                      n1: 35
                      mean2: 21.8
                      sd2: 5.1
                      n2: 33
                      cluster: Lab A
                    - mean1: 22.4
                      sd1: 6.1
                      n1: 80
                      mean2: 22.0
                      sd2: 5.8
                      n2: 78
                      cluster: Lab B
                    - mean1: 21.9
                      sd1: 5.5
                      n1: 61
                      mean2: 21.2
                      sd2: 6.0
                      n2: 64
                      cluster: Lab B
                    - mean1: 23.6
                      sd1: 5.0
                      n1: 52
                      mean2: 21.9
                      sd2: 5.3
                      n2: 50
                      cluster: Lab C
              meta_analysis_of_correlations:
                summary: Meta-analysis of correlations
                value:
                  data:
                    type: meta_analysis
                    measure: fisher_z
                    studies:
                    - label: Pilot
                      r: 0.31
                      n: 48
                    - label: Online
                      r: 0.12
                      n: 410
                    - label: Laboratory
                      r: 0.24
                      n: 120
              a_result_from_a_paper:
                summary: A result from a paper
                value:
                  data:
                    type: reported
                    text: t(38) = 2.1, p = .042
                    design: two_groups
              chi_square:
                summary: Chi-square
                value:
                  data:
                    type: chi_square
                    chi_square: 9.4
                    df: 2
                    n: 180
              f_of_repeated_measures:
                summary: F of repeated measures
                value:
                  data:
                    type: f_test
                    f: 5.2
                    df1: 2
                    df2: 58
                    design: within
              pooled_studies:
                summary: Pooled studies
                value:
                  data:
                    type: pooled
                    studies:
                    - type: t_test
                      t: 2.1
                      n1: 30
                    - type: t_test
                      d: 0.41
                      n1: 55
              replication:
                summary: Replication
                value:
                  data:
                    type: t_test
                    t: 2.4
                    n1: 80
                    n2: 80
                  given:
                    type: t_test
                    t: 2.6
                    n1: 20
                    n2: 22
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/x-spss-sav:
            schema:
              type: string
              format: binary
          application/x-stata-dta:
            schema:
              type: string
              format: binary
      responses:
        '200':
          description: Marginal likelihoods, Bayes factors and posterior odds.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/EvidenceAnswer'
                - $ref: '#/components/schemas/VegaLiteChart'
            image/svg+xml: {}
            image/png: {}
            text/plain:
              schema:
                type: string
        '400':
          description: The body cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body has another media type.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is invalid.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The service is busy.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          headers:
            Retry-After:
              description: Seconds to wait.
              schema:
                type: integer
        '414':
          description: The URL is over 8 kB. The web server sends this, so it is not JSON.
      parameters:
      - name: format
        in: query
        description: 'The form of the answer: JSON, a paragraph for a paper (`report`), or a chart.'
        schema:
          type: string
          enum:
          - json
          - report
          - svg
          - png
          - vega-lite
      - name: width
        in: query
        description: The width of the chart's panels, in pixels.
        schema:
          type: integer
          minimum: 160
          maximum: 1200
      - name: chart
        in: query
        description: 'For the posterior of a meta-analysis, which plot to draw. Default: `forest`.'
        schema:
          type: string
          enum:
          - forest
          - funnel
      - name: type
        in: query
        description: For a table file. The type of data. With a `formula`, the default is `linear_model`.
        schema:
          type: string
          enum:
          - linear_model
          - meta_analysis
          - t_test
          - mann_whitney
          - signed_rank
          - correlation
          - kendall
          - binomial
          - contingency
          - multinomial
          - proportions
          - two_proportions
      - name: formula
        in: query
        description: 'For a table file. The model, as in lme4: `rt ~ shape * color + age + (1 + shape | id)`.'
        schema:
          type: string
          minLength: 1
          maxLength: 4000
      - name: factors
        in: query
        description: For a table file. Columns whose values are levels. An answer lists them all.
        schema:
          type: array
          items:
            type: string
      - name: covariates
        in: query
        description: For a table file. Columns whose values are amounts, with a slope. An answer lists them all.
        schema:
          type: array
          items:
            type: string
      - name: wide
        in: query
        description: 'For a table file. For a table with a row for each subject: the columns to stack.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Wide'
      - name: missing
        in: query
        description: For a table file. Values that mean missing in every column, such as -99.
        schema:
          type: array
          items:
            type: string
      - name: levels
        in: query
        description: 'For a table file. The levels of factors, in order, as in {"dose": ["low", "high"]}. A column
          named here is a factor. An answer has each factor''s number of levels here, which a request ignores.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: object
            additionalProperties:
              anyOf:
              - anyOf:
                - type: array
                  items:
                    type:
                    - string
                    - number
                    - boolean
                  minItems: 1
                  maxItems: 100000
                - type:
                  - string
                  - number
                  - boolean
              - type: integer
                minimum: 0
                maximum: 1000000000
            maxProperties: 256
      - name: family
        in: query
        description: 'For a table file. The outcome''s distribution. Default: `binomial` for cbind(), `cox` for
          Surv(), and otherwise `gaussian`. An outcome with two values needs it.'
        schema:
          type: string
          enum:
          - gaussian
          - binomial
          - poisson
          - negative_binomial
          - ordinal
          - cox
      - name: success
        in: query
        description: 'For a table file. The outcome that is counted, or the value that means an event. Default:
          1, true, yes or y.'
        schema:
          type:
          - string
          - number
          - boolean
      - name: variances
        in: query
        description: For a table file. Whether the cells have equal variances. They are assumed equal, unless the
          data show otherwise.
        schema:
          type: string
          enum:
          - equal
          - unequal
      - name: hypotheses
        in: query
        description: For a table file. The rival hypotheses. Without them, `test` applies.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Hypothesis'
            minItems: 2
            maxItems: 64
      - name: test
        in: query
        description: For a table file. Shorthand for the default hypotheses.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Test'
      - name: compare
        in: query
        description: 'For a table file. The comparisons to make. Default: each later hypothesis over the first;
          a meta-analysis has its own.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Sides'
            minItems: 1
            maxItems: 4096
      - name: confirm
        in: query
        description: For a table file. The codes of doubts that you have checked, so that the request is answered
          as it is.
        schema:
          type: array
          items:
            type: string
      - name: prior_odds
        in: query
        description: 'For a table file. The prior odds of H1 to H0. Default: 1.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: scale
        in: query
        description: 'For a table file. The scale of the prior on standardised effects: a number or a name. Default:
          `medium`.'
        schema:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
      - name: pairs
        in: query
        description: For a table file. A factor of up to 6 levels, for post hoc tests of each pair of levels.
        schema:
          type: string
          minLength: 1
          maxLength: 200
      - name: covariate_scale
        in: query
        description: 'For a table file. The prior scale of fixed terms with a covariate: a number or a name. Default:
          `medium`, √2/4.'
        schema:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
      - name: random_scale
        in: query
        description: 'For a table file. The prior scale of random terms. Default: 1.'
        schema:
          type: number
          minimum: 1.0e-06
          maximum: 1000000.0
      - name: keep
        in: query
        description: For a table file. Fixed terms to keep in every model, even H0.
        schema:
          type: array
          items:
            type: string
      - name: intercept
        in: query
        description: For a table file. A mean, or for `binomial` a probability, to test the intercept against, as
          a term.
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: decimal
        in: query
        description: 'For a table file. The decimal mark. Default: what the numbers show.'
        schema:
          type: string
          enum:
          - point
          - comma
      - name: encoding
        in: query
        description: For a table file. The encoding of CSV, if it is not UTF-8, UTF-16 or Windows-1252.
        schema:
          type: string
          minLength: 1
          maxLength: 40
      - name: sheet
        in: query
        description: 'For a table file. The name of a workbook''s sheet. Default: the first.'
        schema:
          type: string
          minLength: 1
          maxLength: 100
      - name: measure
        in: query
        description: For a table file. The effect measure, which sets the default priors.
        schema:
          type: string
          enum:
          - smd
          - mean_difference
          - fisher_z
          - log_odds_ratio
          - log_risk_ratio
          - log_hazard_ratio
      - name: moderators
        in: query
        description: For a table file. Further fields of each study that may explain its effect.
        schema:
          type: array
          items:
            type: string
      - name: publication_bias
        in: query
        description: For a table file. The sign of the estimates that journals favor. With it, the answer allows
          for publication bias.
        schema:
          type: string
          enum:
          - positive
          - negative
      - name: alternative
        in: query
        description: 'For a table file. The side of the null value on which H1 lies. Default: `two-sided`.'
        schema:
          type: string
          enum:
          - two-sided
          - greater
          - less
          - two.sided
      - name: null_value
        in: query
        description: 'For a table file. The value under H0. Default: 0, or 0.5 for `binomial`.'
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: prior
        in: query
        description: For a table file. The prior under H1, in place of the default one.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Prior'
      - name: null_interval
        in: query
        description: For a table file. An interval around the null value. H0 is the prior inside it, and H1 is the
          prior outside it.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            prefixItems:
            - anyOf:
              - type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              - type: string
                enum:
                - -Inf
              - type: 'null'
            - anyOf:
              - type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              - type: string
                enum:
                - Inf
              - type: 'null'
            minItems: 2
            maxItems: 2
      - name: units
        in: query
        description: 'For a table file. What `null_value` and `null_interval` are measured in: `sd` or `raw` for
          a t test from means or raw data, and `log` or `raw` for a ratio.'
        schema:
          type: string
          enum:
          - sd
          - raw
          - log
      - name: unit
        in: query
        description: 'For a table file. For `mean_difference`, the outcome''s standard deviation, which scales the
          default priors. Default: the pooled one of all studies.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: moderator_scale
        in: query
        description: 'For a table file. The prior sd of the difference between two levels of a moderator. A covariate''s
          slope, for one of its standard deviations, has half of it. Default: half the measure''s unit.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: cluster
        in: query
        description: For a table file. For a meta-analysis, the column that names the paper or lab of each estimate.
        schema:
          type: string
      - name: groups
        in: query
        description: For a table file. The levels to compare, as in ["new", "old"]. Of two, the effect is the first
          less the second.
        schema:
          type: array
          items:
            type: string
      - name: mu
        in: query
        description: 'For a table file. The null mean, subtracted from the mean or difference. Default: 0.'
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: sampling
        in: query
        description: 'For a table file. What the design fixed: the total (`joint`), the totals of the `rows` or
          the `columns`, nothing (`poisson`), or both margins of a 2×2 table (`hypergeometric`).'
        schema:
          type: string
          enum:
          - joint
          - rows
          - columns
          - poisson
          - hypergeometric
      - name: concentration
        in: query
        description: For a table file. The shape of the Dirichlet prior on each cell.
        schema:
          type: number
          minimum: 1
          maximum: 1000000000.0
      - name: expected
        in: query
        description: 'For a table file. The proportions under H0, as ratios, percentages or counts. They are taken
          as exact. Default: equal.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              type: number
              minimum: 1.0e-100
              maximum: 1.0e+100
            minItems: 2
            maxItems: 1000
      - name: baseline_mean
        in: query
        description: 'For a table file. The mean of the normal prior on the arms'' mean log odds, not on a rate.
          Default: 0.'
        schema:
          type: number
          minimum: -100
          maximum: 100
      - name: baseline_sd
        in: query
        description: For a table file. The standard deviation of the baseline prior. The default is 10, or 1 with
          a `baseline_mean`.
        schema:
          type: number
          minimum: 1.0e-06
          maximum: 1000000.0
      description: Send JSON, or a table file with the other fields in the query. A file has a batch's formats and
        limits, and holds the observations that a `formula` names, or the studies of a `meta_analysis`.
  /v1/posterior:
    post:
      operationId: posterior
      summary: Which values of the parameter gained belief?
      security:
      - {}
      - key: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PosteriorRequest'
            examples:
              toast:
                summary: Toast
                value:
                  data:
                    type: binomial
                    successes: 30
                    trials: 50
                  hypotheses:
                  - name: fair
                    prior:
                      type: point
                      value: 0.5
                  - name: murphy
                    prior:
                      type: beta
                      alpha: 4
                      beta: 4
                      lower: 0.5
                  at:
                  - 0.5
              working_memory:
                summary: Working memory
                value:
                  data:
                    type: t_test
                    d: 0.2
                    n1: 40
                    n2: 40
              several_arms:
                summary: Several arms
                value:
                  data:
                    type: proportions
                    arms:
                    - name: control
                      successes: 200
                      trials: 10000
                    - name: short form
                      successes: 262
                      trials: 10000
                    - name: new photo
                      successes: 211
                      trials: 10000
                  test:
                    scale: 0.2
              linear_model:
                summary: Linear model
                value:
                  data:
                    type: linear_model
                    formula: score ~ group + age
                    table:
                      score:
                      - 12.1
                      - 14.3
                      - 11.8
                      - 15.2
                      - 13.0
                      - 16.9
                      - 15.4
                      - 18.1
                      - 14.7
                      - 17.5
                      group:
                      - control
                      - control
                      - control
                      - control
                      - control
                      - treated
                      - treated
                      - treated
                      - treated
                      - treated
                      age:
                      - 23
                      - 35
                      - 28
                      - 41
                      - 30
                      - 33
                      - 26
                      - 44
                      - 22
                      - 38
              a_contrast_of_doses:
                summary: A contrast of doses
                value:
                  data:
                    type: linear_model
                    formula: relief ~ dose + (1 | id)
                    table:
                      relief:
                      - 3.1
                      - 4.0
                      - 5.2
                      - 2.2
                      - 3.6
                      - 3.9
                      - 4.4
                      - 4.3
                      - 6.1
                      - 3.0
                      - 4.4
                      - 4.6
                      dose:
                      - low
                      - mid
                      - high
                      - low
                      - mid
                      - high
                      - low
                      - mid
                      - high
                      - low
                      - mid
                      - high
                      id:
                      - 1
                      - 1
                      - 1
                      - 2
                      - 2
                      - 2
                      - 3
                      - 3
                      - 3
                      - 4
                      - 4
                      - 4
                  contrasts:
                  - name: more against low
                    term: dose
                    weights:
                      low: -1
                      mid: 0.5
                      high: 0.5
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/x-spss-sav:
            schema:
              type: string
              format: binary
          application/x-stata-dta:
            schema:
              type: string
              format: binary
      responses:
        '200':
          description: The posterior under each hypothesis, and averaged over them.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/PosteriorAnswer'
                - $ref: '#/components/schemas/EffectsAnswer'
                - $ref: '#/components/schemas/ArmsAnswer'
                - $ref: '#/components/schemas/VegaLiteChart'
            image/svg+xml: {}
            image/png: {}
            text/plain:
              schema:
                type: string
        '400':
          description: The body cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body has another media type.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is invalid.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The service is busy.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          headers:
            Retry-After:
              description: Seconds to wait.
              schema:
                type: integer
        '414':
          description: The URL is over 8 kB. The web server sends this, so it is not JSON.
      parameters:
      - name: format
        in: query
        description: 'The form of the answer: JSON, a paragraph for a paper (`report`), or a chart.'
        schema:
          type: string
          enum:
          - json
          - report
          - svg
          - png
          - vega-lite
      - name: width
        in: query
        description: The width of the chart's panels, in pixels.
        schema:
          type: integer
          minimum: 160
          maximum: 1200
      - name: chart
        in: query
        description: 'For the posterior of a meta-analysis, which plot to draw. Default: `forest`.'
        schema:
          type: string
          enum:
          - forest
          - funnel
      - name: type
        in: query
        description: For a table file. The type of data. With a `formula`, the default is `linear_model`.
        schema:
          type: string
          enum:
          - linear_model
          - meta_analysis
          - t_test
          - mann_whitney
          - signed_rank
          - correlation
          - kendall
          - binomial
          - contingency
          - multinomial
          - proportions
          - two_proportions
      - name: formula
        in: query
        description: 'For a table file. The model, as in lme4: `rt ~ shape * color + age + (1 + shape | id)`.'
        schema:
          type: string
          minLength: 1
          maxLength: 4000
      - name: factors
        in: query
        description: For a table file. Columns whose values are levels. An answer lists them all.
        schema:
          type: array
          items:
            type: string
      - name: covariates
        in: query
        description: For a table file. Columns whose values are amounts, with a slope. An answer lists them all.
        schema:
          type: array
          items:
            type: string
      - name: wide
        in: query
        description: 'For a table file. For a table with a row for each subject: the columns to stack.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Wide'
      - name: missing
        in: query
        description: For a table file. Values that mean missing in every column, such as -99.
        schema:
          type: array
          items:
            type: string
      - name: levels
        in: query
        description: 'For a table file. The levels of factors, in order, as in {"dose": ["low", "high"]}. A column
          named here is a factor. An answer has each factor''s number of levels here, which a request ignores.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: object
            additionalProperties:
              anyOf:
              - anyOf:
                - type: array
                  items:
                    type:
                    - string
                    - number
                    - boolean
                  minItems: 1
                  maxItems: 100000
                - type:
                  - string
                  - number
                  - boolean
              - type: integer
                minimum: 0
                maximum: 1000000000
            maxProperties: 256
      - name: family
        in: query
        description: 'For a table file. The outcome''s distribution. Default: `binomial` for cbind(), `cox` for
          Surv(), and otherwise `gaussian`. An outcome with two values needs it.'
        schema:
          type: string
          enum:
          - gaussian
          - binomial
          - poisson
          - negative_binomial
          - ordinal
          - cox
      - name: success
        in: query
        description: 'For a table file. The outcome that is counted, or the value that means an event. Default:
          1, true, yes or y.'
        schema:
          type:
          - string
          - number
          - boolean
      - name: variances
        in: query
        description: For a table file. Whether the cells have equal variances. They are assumed equal, unless the
          data show otherwise.
        schema:
          type: string
          enum:
          - equal
          - unequal
      - name: hypotheses
        in: query
        description: For a table file. The rival hypotheses. Without them, `test` applies.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Hypothesis'
            minItems: 2
            maxItems: 64
      - name: test
        in: query
        description: For a table file. Shorthand for the default hypotheses.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Test'
      - name: compare
        in: query
        description: 'For a table file. The comparisons to make. Default: each later hypothesis over the first;
          a meta-analysis has its own.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Sides'
            minItems: 1
            maxItems: 4096
      - name: confirm
        in: query
        description: For a table file. The codes of doubts that you have checked, so that the request is answered
          as it is.
        schema:
          type: array
          items:
            type: string
      - name: level
        in: query
        description: For a table file. The probability within each credible interval.
        schema:
          type: number
          minimum: 0.01
          maximum: 0.999999
      - name: at
        in: query
        description: For a table file. Parameter values at which to give the evidence ratio.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            anyOf:
            - type: array
              items:
                type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              maxItems: 1000
            - type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
      - name: points
        in: query
        description: For a table file. The number of points in each curve.
        schema:
          type: integer
          minimum: 2
          maximum: 2001
      - name: terms
        in: query
        description: 'For a table file. For a linear model, the fixed terms to fit. Default: all.'
        schema:
          type: array
          items:
            type: string
      - name: contrasts
        in: query
        description: 'For a table file. For a linear model, the contrasts to estimate. Default: every pair of each
          factor''s levels.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Contrast'
            maxItems: 1000
      - name: prior_odds
        in: query
        description: 'For a table file. The prior odds of H1 to H0. Default: 1.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: scale
        in: query
        description: 'For a table file. The scale of the prior on standardised effects: a number or a name. Default:
          `medium`.'
        schema:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
      - name: pairs
        in: query
        description: For a table file. A factor of up to 6 levels, for post hoc tests of each pair of levels.
        schema:
          type: string
          minLength: 1
          maxLength: 200
      - name: covariate_scale
        in: query
        description: 'For a table file. The prior scale of fixed terms with a covariate: a number or a name. Default:
          `medium`, √2/4.'
        schema:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
      - name: random_scale
        in: query
        description: 'For a table file. The prior scale of random terms. Default: 1.'
        schema:
          type: number
          minimum: 1.0e-06
          maximum: 1000000.0
      - name: keep
        in: query
        description: For a table file. Fixed terms to keep in every model, even H0.
        schema:
          type: array
          items:
            type: string
      - name: intercept
        in: query
        description: For a table file. A mean, or for `binomial` a probability, to test the intercept against, as
          a term.
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: decimal
        in: query
        description: 'For a table file. The decimal mark. Default: what the numbers show.'
        schema:
          type: string
          enum:
          - point
          - comma
      - name: encoding
        in: query
        description: For a table file. The encoding of CSV, if it is not UTF-8, UTF-16 or Windows-1252.
        schema:
          type: string
          minLength: 1
          maxLength: 40
      - name: sheet
        in: query
        description: 'For a table file. The name of a workbook''s sheet. Default: the first.'
        schema:
          type: string
          minLength: 1
          maxLength: 100
      - name: measure
        in: query
        description: For a table file. The effect measure, which sets the default priors.
        schema:
          type: string
          enum:
          - smd
          - mean_difference
          - fisher_z
          - log_odds_ratio
          - log_risk_ratio
          - log_hazard_ratio
      - name: moderators
        in: query
        description: For a table file. Further fields of each study that may explain its effect.
        schema:
          type: array
          items:
            type: string
      - name: publication_bias
        in: query
        description: For a table file. The sign of the estimates that journals favor. With it, the answer allows
          for publication bias.
        schema:
          type: string
          enum:
          - positive
          - negative
      - name: alternative
        in: query
        description: 'For a table file. The side of the null value on which H1 lies. Default: `two-sided`.'
        schema:
          type: string
          enum:
          - two-sided
          - greater
          - less
          - two.sided
      - name: null_value
        in: query
        description: 'For a table file. The value under H0. Default: 0, or 0.5 for `binomial`.'
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: prior
        in: query
        description: For a table file. The prior under H1, in place of the default one.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Prior'
      - name: null_interval
        in: query
        description: For a table file. An interval around the null value. H0 is the prior inside it, and H1 is the
          prior outside it.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            prefixItems:
            - anyOf:
              - type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              - type: string
                enum:
                - -Inf
              - type: 'null'
            - anyOf:
              - type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              - type: string
                enum:
                - Inf
              - type: 'null'
            minItems: 2
            maxItems: 2
      - name: units
        in: query
        description: 'For a table file. What `null_value` and `null_interval` are measured in: `sd` or `raw` for
          a t test from means or raw data, and `log` or `raw` for a ratio.'
        schema:
          type: string
          enum:
          - sd
          - raw
          - log
      - name: unit
        in: query
        description: 'For a table file. For `mean_difference`, the outcome''s standard deviation, which scales the
          default priors. Default: the pooled one of all studies.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: moderator_scale
        in: query
        description: 'For a table file. The prior sd of the difference between two levels of a moderator. A covariate''s
          slope, for one of its standard deviations, has half of it. Default: half the measure''s unit.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: cluster
        in: query
        description: For a table file. For a meta-analysis, the column that names the paper or lab of each estimate.
        schema:
          type: string
      - name: groups
        in: query
        description: For a table file. The levels to compare, as in ["new", "old"]. Of two, the effect is the first
          less the second.
        schema:
          type: array
          items:
            type: string
      - name: mu
        in: query
        description: 'For a table file. The null mean, subtracted from the mean or difference. Default: 0.'
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: sampling
        in: query
        description: 'For a table file. What the design fixed: the total (`joint`), the totals of the `rows` or
          the `columns`, nothing (`poisson`), or both margins of a 2×2 table (`hypergeometric`).'
        schema:
          type: string
          enum:
          - joint
          - rows
          - columns
          - poisson
          - hypergeometric
      - name: concentration
        in: query
        description: For a table file. The shape of the Dirichlet prior on each cell.
        schema:
          type: number
          minimum: 1
          maximum: 1000000000.0
      - name: expected
        in: query
        description: 'For a table file. The proportions under H0, as ratios, percentages or counts. They are taken
          as exact. Default: equal.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              type: number
              minimum: 1.0e-100
              maximum: 1.0e+100
            minItems: 2
            maxItems: 1000
      - name: baseline_mean
        in: query
        description: 'For a table file. The mean of the normal prior on the arms'' mean log odds, not on a rate.
          Default: 0.'
        schema:
          type: number
          minimum: -100
          maximum: 100
      - name: baseline_sd
        in: query
        description: For a table file. The standard deviation of the baseline prior. The default is 10, or 1 with
          a `baseline_mean`.
        schema:
          type: number
          minimum: 1.0e-06
          maximum: 1000000.0
      description: Send JSON, or a table file with the other fields in the query. A file has a batch's formats and
        limits, and holds the observations that a `formula` names, or the studies of a `meta_analysis`.
  /v1/predictions:
    post:
      operationId: predictions
      summary: What did each hypothesis predict?
      security:
      - {}
      - key: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PredictionsRequest'
            examples:
              smoking_poll:
                summary: Smoking poll
                value:
                  study:
                    type: binomial
                    trials: 100
                  hypotheses:
                  - name: Paul
                    prior:
                      type: beta
                      alpha: 210
                      beta: 90
                  - name: Carole
                    prior:
                      type: beta
                      alpha: 180
                      beta: 120
                  observed: 62
              working_memory:
                summary: Working memory
                value:
                  study:
                    type: t_test
                    n1: 40
                    n2: 40
                  statistic: d
                  observed: 0.2
      responses:
        '200':
          description: The predictions of each hypothesis.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/PredictionsAnswer'
                - $ref: '#/components/schemas/VegaLiteChart'
            image/svg+xml: {}
            image/png: {}
            text/plain:
              schema:
                type: string
        '400':
          description: The body cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body has another media type.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is invalid.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The service is busy.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          headers:
            Retry-After:
              description: Seconds to wait.
              schema:
                type: integer
        '414':
          description: The URL is over 8 kB. The web server sends this, so it is not JSON.
      parameters:
      - name: format
        in: query
        description: 'The form of the answer: JSON, a paragraph for a paper (`report`), or a chart.'
        schema:
          type: string
          enum:
          - json
          - report
          - svg
          - png
          - vega-lite
      - name: width
        in: query
        description: The width of the chart's panels, in pixels.
        schema:
          type: integer
          minimum: 160
          maximum: 1200
      - name: chart
        in: query
        description: 'For the posterior of a meta-analysis, which plot to draw. Default: `forest`.'
        schema:
          type: string
          enum:
          - forest
          - funnel
  /v1/robustness:
    post:
      operationId: robustness
      summary: Does the conclusion survive another prior?
      security:
      - {}
      - key: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RobustnessRequest'
            examples:
              working_memory:
                summary: Working memory
                value:
                  data:
                    type: t_test
                    d: 0.2
                    n1: 40
                    n2: 40
                  vary:
                    from: 0.05
                    to: 2
                    points: 40
              regression:
                summary: Regression
                value:
                  data:
                    type: regression
                    n: 120
                    predictors: 3
                    r_squared: 0.14
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/x-spss-sav:
            schema:
              type: string
              format: binary
          application/x-stata-dta:
            schema:
              type: string
              format: binary
      responses:
        '200':
          description: Whether the conclusion survives other priors.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/RobustnessAnswer'
                - $ref: '#/components/schemas/VegaLiteChart'
            image/svg+xml: {}
            image/png: {}
            text/plain:
              schema:
                type: string
        '400':
          description: The body cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body has another media type.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is invalid.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The service is busy.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          headers:
            Retry-After:
              description: Seconds to wait.
              schema:
                type: integer
        '414':
          description: The URL is over 8 kB. The web server sends this, so it is not JSON.
      parameters:
      - name: format
        in: query
        description: 'The form of the answer: JSON, a paragraph for a paper (`report`), or a chart.'
        schema:
          type: string
          enum:
          - json
          - report
          - svg
          - png
          - vega-lite
      - name: width
        in: query
        description: The width of the chart's panels, in pixels.
        schema:
          type: integer
          minimum: 160
          maximum: 1200
      - name: chart
        in: query
        description: 'For the posterior of a meta-analysis, which plot to draw. Default: `forest`.'
        schema:
          type: string
          enum:
          - forest
          - funnel
      - name: type
        in: query
        description: For a table file. The type of data. With a `formula`, the default is `linear_model`.
        schema:
          type: string
          enum:
          - linear_model
          - meta_analysis
          - t_test
          - mann_whitney
          - signed_rank
          - correlation
          - kendall
          - binomial
          - contingency
          - multinomial
          - proportions
          - two_proportions
      - name: formula
        in: query
        description: 'For a table file. The model, as in lme4: `rt ~ shape * color + age + (1 + shape | id)`.'
        schema:
          type: string
          minLength: 1
          maxLength: 4000
      - name: factors
        in: query
        description: For a table file. Columns whose values are levels. An answer lists them all.
        schema:
          type: array
          items:
            type: string
      - name: covariates
        in: query
        description: For a table file. Columns whose values are amounts, with a slope. An answer lists them all.
        schema:
          type: array
          items:
            type: string
      - name: wide
        in: query
        description: 'For a table file. For a table with a row for each subject: the columns to stack.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Wide'
      - name: missing
        in: query
        description: For a table file. Values that mean missing in every column, such as -99.
        schema:
          type: array
          items:
            type: string
      - name: levels
        in: query
        description: 'For a table file. The levels of factors, in order, as in {"dose": ["low", "high"]}. A column
          named here is a factor. An answer has each factor''s number of levels here, which a request ignores.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: object
            additionalProperties:
              anyOf:
              - anyOf:
                - type: array
                  items:
                    type:
                    - string
                    - number
                    - boolean
                  minItems: 1
                  maxItems: 100000
                - type:
                  - string
                  - number
                  - boolean
              - type: integer
                minimum: 0
                maximum: 1000000000
            maxProperties: 256
      - name: family
        in: query
        description: 'For a table file. The outcome''s distribution. Default: `binomial` for cbind(), `cox` for
          Surv(), and otherwise `gaussian`. An outcome with two values needs it.'
        schema:
          type: string
          enum:
          - gaussian
          - binomial
          - poisson
          - negative_binomial
          - ordinal
          - cox
      - name: success
        in: query
        description: 'For a table file. The outcome that is counted, or the value that means an event. Default:
          1, true, yes or y.'
        schema:
          type:
          - string
          - number
          - boolean
      - name: variances
        in: query
        description: For a table file. Whether the cells have equal variances. They are assumed equal, unless the
          data show otherwise.
        schema:
          type: string
          enum:
          - equal
          - unequal
      - name: hypotheses
        in: query
        description: For a table file. The rival hypotheses. Without them, `test` applies.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Hypothesis'
            minItems: 2
            maxItems: 64
      - name: test
        in: query
        description: For a table file. Shorthand for the default hypotheses.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Test'
      - name: compare
        in: query
        description: 'For a table file. The comparisons to make. Default: each later hypothesis over the first;
          a meta-analysis has its own.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Sides'
            minItems: 1
            maxItems: 4096
      - name: confirm
        in: query
        description: For a table file. The codes of doubts that you have checked, so that the request is answered
          as it is.
        schema:
          type: array
          items:
            type: string
      - name: vary
        in: query
        description: 'For a table file. What to vary. Default: H1''s scale, from a twentieth of it to three times
          it.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Vary'
      - name: threshold
        in: query
        description: For a table file. The Bayes factor, for either side, that counts as compelling.
        schema:
          type: number
          minimum: 1.001
          maximum: 1.0e+100
      - name: prior_odds
        in: query
        description: 'For a table file. The prior odds of H1 to H0. Default: 1.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: scale
        in: query
        description: 'For a table file. The scale of the prior on standardised effects: a number or a name. Default:
          `medium`.'
        schema:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
      - name: pairs
        in: query
        description: For a table file. A factor of up to 6 levels, for post hoc tests of each pair of levels.
        schema:
          type: string
          minLength: 1
          maxLength: 200
      - name: covariate_scale
        in: query
        description: 'For a table file. The prior scale of fixed terms with a covariate: a number or a name. Default:
          `medium`, √2/4.'
        schema:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
      - name: random_scale
        in: query
        description: 'For a table file. The prior scale of random terms. Default: 1.'
        schema:
          type: number
          minimum: 1.0e-06
          maximum: 1000000.0
      - name: keep
        in: query
        description: For a table file. Fixed terms to keep in every model, even H0.
        schema:
          type: array
          items:
            type: string
      - name: intercept
        in: query
        description: For a table file. A mean, or for `binomial` a probability, to test the intercept against, as
          a term.
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: decimal
        in: query
        description: 'For a table file. The decimal mark. Default: what the numbers show.'
        schema:
          type: string
          enum:
          - point
          - comma
      - name: encoding
        in: query
        description: For a table file. The encoding of CSV, if it is not UTF-8, UTF-16 or Windows-1252.
        schema:
          type: string
          minLength: 1
          maxLength: 40
      - name: sheet
        in: query
        description: 'For a table file. The name of a workbook''s sheet. Default: the first.'
        schema:
          type: string
          minLength: 1
          maxLength: 100
      - name: measure
        in: query
        description: For a table file. The effect measure, which sets the default priors.
        schema:
          type: string
          enum:
          - smd
          - mean_difference
          - fisher_z
          - log_odds_ratio
          - log_risk_ratio
          - log_hazard_ratio
      - name: moderators
        in: query
        description: For a table file. Further fields of each study that may explain its effect.
        schema:
          type: array
          items:
            type: string
      - name: publication_bias
        in: query
        description: For a table file. The sign of the estimates that journals favor. With it, the answer allows
          for publication bias.
        schema:
          type: string
          enum:
          - positive
          - negative
      - name: alternative
        in: query
        description: 'For a table file. The side of the null value on which H1 lies. Default: `two-sided`.'
        schema:
          type: string
          enum:
          - two-sided
          - greater
          - less
          - two.sided
      - name: null_value
        in: query
        description: 'For a table file. The value under H0. Default: 0, or 0.5 for `binomial`.'
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: prior
        in: query
        description: For a table file. The prior under H1, in place of the default one.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Prior'
      - name: null_interval
        in: query
        description: For a table file. An interval around the null value. H0 is the prior inside it, and H1 is the
          prior outside it.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            prefixItems:
            - anyOf:
              - type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              - type: string
                enum:
                - -Inf
              - type: 'null'
            - anyOf:
              - type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              - type: string
                enum:
                - Inf
              - type: 'null'
            minItems: 2
            maxItems: 2
      - name: units
        in: query
        description: 'For a table file. What `null_value` and `null_interval` are measured in: `sd` or `raw` for
          a t test from means or raw data, and `log` or `raw` for a ratio.'
        schema:
          type: string
          enum:
          - sd
          - raw
          - log
      - name: unit
        in: query
        description: 'For a table file. For `mean_difference`, the outcome''s standard deviation, which scales the
          default priors. Default: the pooled one of all studies.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: moderator_scale
        in: query
        description: 'For a table file. The prior sd of the difference between two levels of a moderator. A covariate''s
          slope, for one of its standard deviations, has half of it. Default: half the measure''s unit.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: cluster
        in: query
        description: For a table file. For a meta-analysis, the column that names the paper or lab of each estimate.
        schema:
          type: string
      - name: groups
        in: query
        description: For a table file. The levels to compare, as in ["new", "old"]. Of two, the effect is the first
          less the second.
        schema:
          type: array
          items:
            type: string
      - name: mu
        in: query
        description: 'For a table file. The null mean, subtracted from the mean or difference. Default: 0.'
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: sampling
        in: query
        description: 'For a table file. What the design fixed: the total (`joint`), the totals of the `rows` or
          the `columns`, nothing (`poisson`), or both margins of a 2×2 table (`hypergeometric`).'
        schema:
          type: string
          enum:
          - joint
          - rows
          - columns
          - poisson
          - hypergeometric
      - name: concentration
        in: query
        description: For a table file. The shape of the Dirichlet prior on each cell.
        schema:
          type: number
          minimum: 1
          maximum: 1000000000.0
      - name: expected
        in: query
        description: 'For a table file. The proportions under H0, as ratios, percentages or counts. They are taken
          as exact. Default: equal.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              type: number
              minimum: 1.0e-100
              maximum: 1.0e+100
            minItems: 2
            maxItems: 1000
      - name: baseline_mean
        in: query
        description: 'For a table file. The mean of the normal prior on the arms'' mean log odds, not on a rate.
          Default: 0.'
        schema:
          type: number
          minimum: -100
          maximum: 100
      - name: baseline_sd
        in: query
        description: For a table file. The standard deviation of the baseline prior. The default is 10, or 1 with
          a `baseline_mean`.
        schema:
          type: number
          minimum: 1.0e-06
          maximum: 1000000.0
      description: Send JSON, or a table file with the other fields in the query. A file has a batch's formats and
        limits, and holds the observations that a `formula` names, or the studies of a `meta_analysis`.
  /v1/sequential:
    post:
      operationId: sequential
      summary: Can we stop collecting?
      security:
      - {}
      - key: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SequentialRequest'
            examples:
              four_looks_at_a_t_test:
                summary: Four looks at a t test
                value:
                  looks:
                  - type: t_test
                    t: 1.1
                    n1: 10
                  - type: t_test
                    t: 2.2
                    n1: 20
                  - type: t_test
                    t: 3.4
                    n1: 30
                  - type: t_test
                    t: 2.9
                    n1: 40
      responses:
        '200':
          description: How the evidence grew.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/SequentialAnswer'
                - $ref: '#/components/schemas/VegaLiteChart'
            image/svg+xml: {}
            image/png: {}
            text/plain:
              schema:
                type: string
        '400':
          description: The body cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body has another media type.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is invalid.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The service is busy.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          headers:
            Retry-After:
              description: Seconds to wait.
              schema:
                type: integer
        '414':
          description: The URL is over 8 kB. The web server sends this, so it is not JSON.
      parameters:
      - name: format
        in: query
        description: 'The form of the answer: JSON, a paragraph for a paper (`report`), or a chart.'
        schema:
          type: string
          enum:
          - json
          - report
          - svg
          - png
          - vega-lite
      - name: width
        in: query
        description: The width of the chart's panels, in pixels.
        schema:
          type: integer
          minimum: 160
          maximum: 1200
      - name: chart
        in: query
        description: 'For the posterior of a meta-analysis, which plot to draw. Default: `forest`.'
        schema:
          type: string
          enum:
          - forest
          - funnel
  /v1/design:
    post:
      operationId: design
      summary: How many subjects do we need?
      security:
      - {}
      - key: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DesignRequest'
            examples:
              chances_of_a_planned_study:
                summary: Chances of a planned study
                value:
                  study:
                    type: t_test
                    n1: 100
                    n2: 100
                  threshold: 6
              sample_size:
                summary: Sample size
                value:
                  study:
                    type: t_test
                    n1: 20
                    n2: 20
                  threshold: 6
                  truths:
                  - name: expected
                    prior:
                      type: point
                      value: 0.5
                  target:
                    truth: expected
                    favors: H1
                    probability: 0.95
              stopping_early:
                summary: Stopping early
                value:
                  study:
                    type: t_test
                    n1: 100
                    n2: 100
                  test:
                    alternative: greater
                  looks:
                  - 20
                  - 40
                  - 60
                  - 80
                  - 100
              users_for_an_a_b_test:
                summary: Users for an A/B test
                value:
                  study:
                    type: two_proportions
                    treatment_trials: 1000
                    control_trials: 1000
                    control_rate: 0.02
                  test:
                    scale: 0.2
                  truths:
                  - name: a lift of a fifth
                    treatment_rate: 0.024
                  target:
                    truth: a lift of a fifth
                    favors: H1
                    probability: 0.8
      responses:
        '200':
          description: What a planned study can be expected to show.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/DesignAnswer'
                - $ref: '#/components/schemas/VegaLiteChart'
            image/svg+xml: {}
            image/png: {}
            text/plain:
              schema:
                type: string
        '400':
          description: The body cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body has another media type.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is invalid.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The service is busy.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          headers:
            Retry-After:
              description: Seconds to wait.
              schema:
                type: integer
        '414':
          description: The URL is over 8 kB. The web server sends this, so it is not JSON.
      parameters:
      - name: format
        in: query
        description: 'The form of the answer: JSON, a paragraph for a paper (`report`), or a chart.'
        schema:
          type: string
          enum:
          - json
          - report
          - svg
          - png
          - vega-lite
      - name: width
        in: query
        description: The width of the chart's panels, in pixels.
        schema:
          type: integer
          minimum: 160
          maximum: 1200
      - name: chart
        in: query
        description: 'For the posterior of a meta-analysis, which plot to draw. Default: `forest`.'
        schema:
          type: string
          enum:
          - forest
          - funnel
  /v1/study:
    post:
      operationId: study
      summary: Which study gave these data?
      security:
      - {}
      - key: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StudyOfDataRequest'
            examples:
              two_means:
                summary: Two means
                value:
                  data:
                    type: t_test
                    mean1: 12
                    sd1: 3
                    n1: 20
                    mean2: 10
                    sd2: 3
                    n2: 20
      responses:
        '200':
          description: The data, as a study and its outcome.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StudyOfData'
        '400':
          description: The body cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body has another media type.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is invalid.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The service is busy.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          headers:
            Retry-After:
              description: Seconds to wait.
              schema:
                type: integer
        '414':
          description: The URL is over 8 kB. The web server sends this, so it is not JSON.
  /v1/batch:
    post:
      operationId: batch
      summary: One comparison for each row of a table
      security:
      - {}
      - key: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
              - $ref: '#/components/schemas/BatchRequest'
              - $ref: '#/components/schemas/ManyOutcomesRequest'
              - $ref: '#/components/schemas/ManyTestsRequest'
              - $ref: '#/components/schemas/MatrixRequest'
            examples:
              three_t_tests:
                summary: Three t tests
                value:
                  type: t_test
                  test:
                    alternative: greater
                  rows:
                  - study: a
                    t: 2.1
                    n1: 20
                  - study: b
                    t: 0.4
                    n1: 35
                    n2: 35
                  - study: c
                    t: 3.3
                    n1: 1
              two_genes:
                summary: Two genes
                value:
                  type: linear_model
                  formula: ~ group
                  outcomes:
                  - gene*
                  rows:
                  - group: case
                    gene1: 2.1
                    gene2: 0.3
                  - group: case
                    gene1: 2.9
                    gene2: -0.4
                  - group: case
                    gene1: 2.4
                    gene2: 0.8
                  - group: control
                    gene1: 0.7
                    gene2: 0.1
                  - group: control
                    gene1: 1.2
                    gene2: 0.6
                  - group: control
                    gene1: 0.4
                    gene2: -0.2
              a_t_test_of_each_gene:
                summary: A t test of each gene
                value:
                  type: t_test
                  formula: ~ group
                  outcomes:
                  - gene*
                  rows:
                    group:
                    - case
                    - case
                    - case
                    - control
                    - control
                    - control
                    gene1:
                    - 2.1
                    - 2.9
                    - 2.4
                    - 0.7
                    - 1.2
                    - 0.4
                    gene2:
                    - 0.3
                    - -0.4
                    - 0.8
                    - 0.1
                    - 0.6
                    - -0.2
              a_correlation_matrix:
                summary: A correlation matrix
                value:
                  type: correlation
                  outcomes:
                  - '*'
                  rows:
                    sleep:
                    - 7.1
                    - 6.2
                    - 8.0
                    - 5.4
                    - 6.9
                    - 7.6
                    recall:
                    - 14
                    - 11
                    - 17
                    - 10
                    - 12
                    - 18
                    errors:
                    - 3
                    - 6
                    - 2
                    - 5
                    - null
                    - 4
          text/csv:
            schema:
              type: string
            example: 'study,t,n1,n2

              a,2.1,20,

              b,0.4,35,35

              '
          text/tab-separated-values:
            schema:
              type: string
            example: "study\tt\tn1\tn2\na\t2.1\t20\t\nb\t0.4\t35\t35\n"
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/x-spss-sav:
            schema:
              type: string
              format: binary
          application/x-stata-dta:
            schema:
              type: string
              format: binary
          text/plain:
            schema:
              type: string
              description: With `find=true`.
      responses:
        '200':
          description: Every row, in order, with its result.
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/BatchAnswer'
                - $ref: '#/components/schemas/ManyOutcomesAnswer'
                - $ref: '#/components/schemas/ManyTestsAnswer'
                - $ref: '#/components/schemas/MatrixAnswer'
                - $ref: '#/components/schemas/VegaLiteChart'
            text/csv:
              schema:
                type: string
            text/tab-separated-values:
              schema:
                type: string
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema:
                type: string
                format: binary
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
            application/vnd.apache.arrow.stream:
              schema:
                type: string
                format: binary
            image/svg+xml: {}
            image/png: {}
          headers:
            X-Failed-Rows:
              description: The number of rows with a `problem`.
              schema:
                type: integer
            X-Confirmed:
              description: The doubts that arose, and that `confirm` listed.
              schema:
                type: string
        '400':
          description: The body cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body has another media type.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is invalid.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The service is busy.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          headers:
            Retry-After:
              description: Seconds to wait.
              schema:
                type: integer
        '414':
          description: The URL is over 8 kB. The web server sends this, so it is not JSON.
      description: 'Send JSON rows, or a file with its options in the query: CSV, TSV, .xlsx, .sav, .dta, Parquet
        or Arrow, with `Content-Encoding: gzip` if it is gzipped. The answer has the same format, unless `Accept`
        asks for another. In the query, `column.FIELD=NAME` names a field''s column, and `set.FIELD=VALUE` gives
        a field to every row. With a `formula`, the table holds observations, and the answer has a row for each
        outcome, group and term. With `outcomes` and no formula, `correlation` and `kendall` have a row for each
        pair of columns.'
      parameters:
      - name: factors
        in: query
        description: For a table. Columns whose values are levels. An answer lists them all.
        schema:
          type: array
          items:
            type: string
      - name: wide
        in: query
        description: 'For a table. For a table with a row for each subject: the columns to stack.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Wide'
      - name: missing
        in: query
        description: For a table. Values that mean missing in every column, such as -99.
        schema:
          type: array
          items:
            type: string
      - name: levels
        in: query
        description: 'For a table. The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named
          here is a factor. An answer has each factor''s number of levels here, which a request ignores.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: object
            additionalProperties:
              anyOf:
              - anyOf:
                - type: array
                  items:
                    type:
                    - string
                    - number
                    - boolean
                  minItems: 1
                  maxItems: 100000
                - type:
                  - string
                  - number
                  - boolean
              - type: integer
                minimum: 0
                maximum: 1000000000
            maxProperties: 256
      - name: groups
        in: query
        description: For a table. The levels to compare, as in ["new", "old"]. Of two, the effect is the first less
          the second.
        schema:
          type: array
          items:
            type: string
      - name: success
        in: query
        description: 'For a table. The outcome that is counted, or the value that means an event. Default: 1, true,
          yes or y.'
        schema:
          type:
          - string
          - number
          - boolean
      - name: measure
        in: query
        description: For a table. The effect measure. A `risk_difference` is the treatment's rate minus the control's,
          from -1 to 1.
        schema:
          type: string
          enum:
          - log_odds_ratio
          - risk_difference
      - name: baseline_mean
        in: query
        description: 'For a table. The mean of the normal prior on the arms'' mean log odds, not on a rate. Default:
          0.'
        schema:
          type: number
          minimum: -100
          maximum: 100
      - name: baseline_sd
        in: query
        description: For a table. The standard deviation of the baseline prior. The default is 10, or 1 with a `baseline_mean`.
        schema:
          type: number
          minimum: 1.0e-06
          maximum: 1000000.0
      - name: expected
        in: query
        description: 'For a table. The proportions under H0, as ratios, percentages or counts. They are taken as
          exact. Default: equal.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              type: number
              minimum: 1.0e-100
              maximum: 1.0e+100
            minItems: 2
            maxItems: 1000
      - name: concentration
        in: query
        description: For a table. The shape of the Dirichlet prior on each cell.
        schema:
          type: number
          minimum: 1
          maximum: 1000000000.0
      - name: sampling
        in: query
        description: 'For a table. What the design fixed: the total (`joint`), the totals of the `rows` or the `columns`,
          nothing (`poisson`), or both margins of a 2×2 table (`hypergeometric`).'
        schema:
          type: string
          enum:
          - joint
          - rows
          - columns
          - poisson
          - hypergeometric
      - name: mu
        in: query
        description: 'For a table. The null mean, subtracted from the mean or difference. Default: 0.'
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: variances
        in: query
        description: For a table. Whether the cells have equal variances. They are assumed equal, unless the data
          show otherwise.
        schema:
          type: string
          enum:
          - equal
          - unequal
      - name: type
        in: query
        description: For a table. The data type of every row.
        schema:
          type: string
          enum:
          - t_test
          - estimate
          - one_way_anova
          - correlation
          - kendall
          - regression
          - binomial
          - poisson
          - two_proportions
          - two_rates
          - reported
          - chi_square
          - f_test
          - mann_whitney
          - signed_rank
          - contingency
          - multinomial
          - proportions
          - linear_model
      - name: formula
        in: query
        description: 'For a table. The model, as in lme4: `rt ~ shape * color + age + (1 + shape | id)`.'
        schema:
          type: string
          minLength: 1
          maxLength: 4000
      - name: covariates
        in: query
        description: For a table. Columns whose values are amounts, with a slope. An answer lists them all.
        schema:
          type: array
          items:
            type: string
      - name: family
        in: query
        description: 'For a table. The outcome''s distribution. Default: `binomial` for cbind(), `cox` for Surv(),
          and otherwise `gaussian`. An outcome with two values needs it.'
        schema:
          type: string
          enum:
          - gaussian
          - binomial
          - poisson
          - negative_binomial
          - ordinal
          - cox
      - name: hypotheses
        in: query
        description: For a table. The rival hypotheses. Without them, `test` applies.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Hypothesis'
            minItems: 2
            maxItems: 64
      - name: test
        in: query
        description: For a table. Shorthand for the default hypotheses.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Test'
      - name: compare
        in: query
        description: 'For a table. The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
          has its own.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Sides'
            minItems: 1
            maxItems: 4096
      - name: confirm
        in: query
        description: For a table. The codes of doubts that you have checked, so that the request is answered as
          it is.
        schema:
          type: array
          items:
            type: string
      - name: outcomes
        in: query
        description: 'For a table. The outcomes'' columns: names, or patterns such as `gene*`.'
        schema:
          type: array
          items:
            type: string
      - name: by
        in: query
        description: For a table. Columns that split the rows into groups, each weighed alone.
        schema:
          type: array
          items:
            type: string
      - name: prior_odds
        in: query
        description: 'For a table. The prior odds of H1 to H0. Default: 1.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: scale
        in: query
        description: 'For a table. The scale of the default prior: a number (1e-6 to 1e6, unless in raw units) or
          a name. Default: `medium`.'
        schema:
          anyOf:
          - type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
      - name: pairs
        in: query
        description: For a table. A factor of up to 6 levels, for post hoc tests of each pair of levels.
        schema:
          type: string
          minLength: 1
          maxLength: 200
      - name: covariate_scale
        in: query
        description: 'For a table. The prior scale of fixed terms with a covariate: a number or a name. Default:
          `medium`, √2/4.'
        schema:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
      - name: random_scale
        in: query
        description: 'For a table. The prior scale of random terms. Default: 1.'
        schema:
          type: number
          minimum: 1.0e-06
          maximum: 1000000.0
      - name: keep
        in: query
        description: For a table. Fixed terms to keep in every model, even H0.
        schema:
          type: array
          items:
            type: string
      - name: intercept
        in: query
        description: For a table. A mean, or for `binomial` a probability, to test the intercept against, as a term.
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: decimal
        in: query
        description: 'For a table. The decimal mark. Default: what the numbers show.'
        schema:
          type: string
          enum:
          - point
          - comma
      - name: encoding
        in: query
        description: For a table. The encoding of CSV, if it is not UTF-8, UTF-16 or Windows-1252.
        schema:
          type: string
          minLength: 1
          maxLength: 40
      - name: sheet
        in: query
        description: 'For a table. The name of a workbook''s sheet. Default: the first.'
        schema:
          type: string
          minLength: 1
          maxLength: 100
      - name: given
        in: query
        description: For a table. Earlier, independent data that every row learns from.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/EarlierData'
      - name: find
        in: query
        description: 'For a table. For the type `reported`: the file is plain text, in which to find the results.'
        schema:
          type: boolean
      - name: alternative
        in: query
        description: 'For a table. The side of the null value on which H1 lies. Default: `two-sided`.'
        schema:
          type: string
          enum:
          - two-sided
          - greater
          - less
          - two.sided
      - name: null_value
        in: query
        description: 'For a table. The value under H0. Default: 0, or 0.5 for `binomial`.'
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: prior
        in: query
        description: For a table. The prior under H1, in place of the default one.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Prior'
      - name: null_interval
        in: query
        description: For a table. An interval around the null value. H0 is the prior inside it, and H1 is the prior
          outside it.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            prefixItems:
            - anyOf:
              - type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              - type: string
                enum:
                - -Inf
              - type: 'null'
            - anyOf:
              - type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              - type: string
                enum:
                - Inf
              - type: 'null'
            minItems: 2
            maxItems: 2
      - name: units
        in: query
        description: 'For a table. What `null_value` and `null_interval` are measured in: `sd` or `raw` for a t
          test from means or raw data, and `log` or `raw` for a ratio.'
        schema:
          type: string
          enum:
          - sd
          - raw
          - log
      - name: format
        in: query
        description: 'For a table. For a correlation matrix: its chart, in place of rows.'
        schema:
          type: string
          enum:
          - svg
          - png
          - vega-lite
      - name: width
        in: query
        description: For a table. The width of the chart's panels, in pixels.
        schema:
          type: integer
          minimum: 160
          maximum: 1200
  /v1/batch/preview:
    post:
      operationId: batchPreview
      summary: A batch's file in brief
      security:
      - {}
      - key: []
      requestBody:
        required: true
        content:
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/x-spss-sav:
            schema:
              type: string
              format: binary
          application/x-stata-dta:
            schema:
              type: string
              format: binary
          application/json:
            schema:
              $ref: '#/components/schemas/MatrixRequest'
      responses:
        '200':
          description: What `/v1/batch` would answer to the same file and query, in brief. Every row is weighed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchPreview'
        '400':
          description: The body cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body has another media type.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is invalid.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The service is busy.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          headers:
            Retry-After:
              description: Seconds to wait.
              schema:
                type: integer
        '414':
          description: The URL is over 8 kB. The web server sends this, so it is not JSON.
      parameters:
      - name: hypotheses
        in: query
        description: The rival hypotheses. Without them, `test` applies.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Hypothesis'
            minItems: 2
            maxItems: 64
      - name: test
        in: query
        description: Shorthand for the default hypotheses.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Test'
      - name: compare
        in: query
        description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis has
          its own.'
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            items:
              $ref: '#/components/schemas/Sides'
            minItems: 1
            maxItems: 4096
      - name: confirm
        in: query
        description: The codes of doubts that you have checked, so that the request is answered as it is.
        schema:
          type: array
          items:
            type: string
      - name: type
        in: query
        description: The data type of every row.
        schema:
          type: string
          enum:
          - t_test
          - estimate
          - one_way_anova
          - correlation
          - kendall
          - regression
          - binomial
          - poisson
          - two_proportions
          - two_rates
          - reported
          - chi_square
          - f_test
      - name: given
        in: query
        description: Earlier, independent data that every row learns from.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/EarlierData'
      - name: decimal
        in: query
        description: 'The decimal mark. Default: what the numbers show.'
        schema:
          type: string
          enum:
          - point
          - comma
      - name: encoding
        in: query
        description: The encoding of CSV, if it is not UTF-8, UTF-16 or Windows-1252.
        schema:
          type: string
          minLength: 1
          maxLength: 40
      - name: sheet
        in: query
        description: 'The name of a workbook''s sheet. Default: the first.'
        schema:
          type: string
          minLength: 1
          maxLength: 100
      - name: find
        in: query
        description: 'For the type `reported`: the file is plain text, in which to find the results.'
        schema:
          type: boolean
      - name: prior_odds
        in: query
        description: 'The prior odds of H1 to H0. Default: 1.'
        schema:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
      - name: scale
        in: query
        description: 'The scale of the default prior: a number (1e-6 to 1e6, unless in raw units) or a name. Default:
          `medium`.'
        schema:
          anyOf:
          - type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
      - name: alternative
        in: query
        description: 'The side of the null value on which H1 lies. Default: `two-sided`.'
        schema:
          type: string
          enum:
          - two-sided
          - greater
          - less
          - two.sided
      - name: null_value
        in: query
        description: 'The value under H0. Default: 0, or 0.5 for `binomial`.'
        schema:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
      - name: prior
        in: query
        description: The prior under H1, in place of the default one.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            $ref: '#/components/schemas/Prior'
      - name: null_interval
        in: query
        description: An interval around the null value. H0 is the prior inside it, and H1 is the prior outside it.
        schema:
          type: string
          contentMediaType: application/json
          contentSchema:
            type: array
            prefixItems:
            - anyOf:
              - type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              - type: string
                enum:
                - -Inf
              - type: 'null'
            - anyOf:
              - type: number
                minimum: -1.0e+100
                maximum: 1.0e+100
              - type: string
                enum:
                - Inf
              - type: 'null'
            minItems: 2
            maxItems: 2
      - name: units
        in: query
        description: 'What `null_value` and `null_interval` are measured in: `sd` or `raw` for a t test from means
          or raw data, and `log` or `raw` for a ratio.'
        schema:
          type: string
          enum:
          - sd
          - raw
          - log
  /v1/table:
    post:
      operationId: table
      summary: A table as the service reads it
      security:
      - {}
      - key: []
      requestBody:
        required: true
        content:
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/x-spss-sav:
            schema:
              type: string
              format: binary
          application/x-stata-dta:
            schema:
              type: string
              format: binary
      responses:
        '200':
          description: A table as the service reads it.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ShownTable'
        '400':
          description: The body cannot be read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body has another media type.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request is invalid.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The service is busy.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          headers:
            Retry-After:
              description: Seconds to wait.
              schema:
                type: integer
        '414':
          description: The URL is over 8 kB. The web server sends this, so it is not JSON.
      parameters:
      - name: decimal
        in: query
        description: 'The decimal mark. Default: what the numbers show.'
        schema:
          type: string
          enum:
          - point
          - comma
      - name: encoding
        in: query
        description: The encoding of CSV, if it is not UTF-8, UTF-16 or Windows-1252.
        schema:
          type: string
          minLength: 1
          maxLength: 40
      - name: sheet
        in: query
        description: 'The name of a workbook''s sheet. Default: the first.'
        schema:
          type: string
          minLength: 1
          maxLength: 100
      - name: header
        in: query
        description: 'Whether a row names the columns. Default: if it has words above numbers.'
        schema:
          type: boolean
      - name: separator
        in: query
        description: 'Between the cells of text. Default: what the rows show.'
        schema:
          type: string
          enum:
          - tab
          - comma
          - semicolon
          - bar
          - space
      - name: counts
        in: query
        description: Whether the numbers are counts, in which 1.000 may be a thousand.
        schema:
          type: boolean
      - name: rows
        in: query
        description: The most rows to show. All are read and checked.
        schema:
          type: integer
          minimum: 0
          maximum: 1000000
  /health:
    get:
      operationId: health
      summary: Is the service up?
      responses:
        '200':
          description: The service is up.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
  /metrics:
    get:
      operationId: metrics
      summary: Counts and times of requests
      security:
      - {}
      - key: []
      responses:
        '200':
          description: Prometheus's text format.
          content:
            text/plain:
              schema:
                type: string
        '401':
          description: A key is needed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
components:
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: Needed only where the operator has set keys.
  schemas:
    AnovaData:
      type: object
      description: A factorial design with separate subjects in each cell, from each cell's size, mean and standard
        deviation.
      properties:
        type:
          type: string
          enum:
          - anova
          description: Selects this variant.
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            minItems: 1
            maxItems: 4
          - type: string
            minLength: 1
            maxLength: 200
          description: The names of the factors.
          title: Factors
        cells:
          type: array
          items:
            $ref: '#/components/schemas/CellStatistics'
          minItems: 2
          maxItems: 1000
          description: One row for each combination of levels.
          title: Cells
        variances:
          type:
          - string
          - 'null'
          enum:
          - equal
          - unequal
          - null
          description: Whether the cells have equal variances. They are assumed equal, unless the data show otherwise.
          title: Variances
          x-words:
            equal: Equal
            unequal: Unequal
      title: ANOVA from cell means
      x-purpose: Compare means
      x-start: summary
      x-test: '#/components/schemas/FactorialTest'
      x-test-fields-beside-hypotheses:
      - scale
      x-hypothesis: '#/components/schemas/ConstrainedHypothesis'
      required:
      - type
      - factors
      - cells
      additionalProperties: false
    AnovaTableData:
      type: object
      description: The sums of squares of a balanced between, within or mixed design, with one value for a subject
        in each cell.
      properties:
        type:
          type: string
          enum:
          - anova_table
          description: Selects this variant.
        subjects:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The total number of subjects.
          title: Subjects
        factors:
          type: array
          items:
            $ref: '#/components/schemas/Factor'
          minItems: 1
          maxItems: 4
          description: The factors of the design.
          title: Factors
        sums_of_squares:
          type: object
          additionalProperties:
            type: number
            minimum: 0
            maximum: 1.0e+210
          maxProperties: 64
          description: The sum of squares of each term (`a`, `a:b`) and each error stratum (`subject`, and `subject:a`
            for each set of within factors). The highest stratum may be called `residual`.
          title: Sums of squares
      title: Repeated-measures ANOVA from sums of squares
      x-purpose: Compare means
      x-start: summary
      x-test: '#/components/schemas/RepeatedMeasuresTest'
      x-test-fields-beside-hypotheses:
      - scale
      - random_scale
      - random_slopes
      x-hypothesis: '#/components/schemas/TermsHypothesis'
      required:
      - type
      - subjects
      - factors
      - sums_of_squares
      additionalProperties: false
    AnyConstraint:
      description: A constraint on effects, or on proportions.
      anyOf:
      - $ref: '#/components/schemas/Constraint'
      - $ref: '#/components/schemas/CategoryOrder'
    ArmCounts:
      type: object
      description: One arm of an experiment.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: A name that no other arm has.
          title: Name
        successes:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of successes in the arm.
          title: Successes
        trials:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of trials in the arm.
          title: Trials
      required:
      - name
      - successes
      - trials
      additionalProperties: false
    ArmEstimate:
      type: object
      description: The estimates for one arm, assuming that the arms differ (H1).
      properties:
        name:
          type: string
          description: The name of the arm.
        rate:
          $ref: '#/components/schemas/Quantiles'
          description: The posterior of the arm's success probability.
        lift:
          $ref: '#/components/schemas/Quantiles'
          description: 'The relative lift over the first arm: 0.05 is a rate 5% higher.'
        probability_best:
          type: number
          minimum: 0
          maximum: 1
          description: The probability that this arm has the highest rate.
      required:
      - name
      - rate
      - lift
      - probability_best
    ArmsAnswer:
      type: object
      description: Each arm's rate, lift and probability of being the best.
      properties:
        summary:
          type: string
          description: The main result, as a sentence.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
        read_as:
          type: string
          description: How the data were understood.
        data:
          $ref: '#/components/schemas/Data'
          description: The data, with every default filled in.
        test:
          $ref: '#/components/schemas/ArmsTest'
          description: The scale of the prior.
        level:
          type: number
          description: The probability within each credible interval.
        probability_differ:
          type: number
          minimum: 0
          maximum: 1
          description: The posterior probability of H1, which `arms` assumes.
        arms:
          type: array
          items:
            $ref: '#/components/schemas/ArmEstimate'
          description: The estimates for each arm, in request order.
        version:
          type: string
          description: The version of the service.
      required:
      - summary
      - read_as
      - data
      - test
      - level
      - probability_differ
      - arms
      - version
    ArmsTest:
      type: object
      description: One rate for all arms (`H0`) against rates that differ (`H1`).
      properties:
        prior_odds:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior odds of H1 to H0. Default: 1.'
          title: Prior odds
        scale:
          type:
          - number
          - 'null'
          minimum: 1.0e-06
          maximum: 20
          description: 'The prior sd of the log odds ratio of any two arms. At low rates, 0.1 is a lift of about
            10%. Default: 1.'
          title: Prior scale
      additionalProperties: false
    BatchAnswer:
      type: object
      description: Every row, in order, with its result.
      properties:
        hypotheses:
          type: array
          items:
            $ref: '#/components/schemas/ResolvedHypothesis'
          description: The hypotheses.
        comparison:
          $ref: '#/components/schemas/Pair'
          description: The Bayes factor that each row gives.
        columns:
          $ref: '#/components/schemas/ColumnUse'
          description: Which columns were used.
        rows:
          type: array
          items:
            $ref: '#/components/schemas/RowResult'
          description: The rows.
        failed:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of rows with a `problem`.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
      required:
      - hypotheses
      - comparison
      - columns
      - rows
      - failed
    BatchPreview:
      type: object
      description: What `/v1/batch` would answer to the same file and query, in brief. Every row is weighed.
      properties:
        summary:
          type: string
          description: A sentence on all the rows.
        comparison:
          $ref: '#/components/schemas/Pair'
          description: The Bayes factor that each row gives.
        names:
          type: array
          items:
            type: string
          description: The names of the file's columns.
        columns:
          $ref: '#/components/schemas/ColumnUse'
          description: Which columns were used.
        rows:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of rows.
        failed:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of rows with a `problem`.
        verdicts:
          type: array
          items:
            $ref: '#/components/schemas/VerdictCount'
          description: From the strongest for the numerator to the strongest for the denominator.
        bad_rows:
          type: array
          items:
            $ref: '#/components/schemas/PreviewRow'
          description: The first 100 with a `problem`.
        good_rows:
          type: array
          items:
            $ref: '#/components/schemas/PreviewRow'
          description: The first 100 with a result.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
      required:
      - summary
      - comparison
      - names
      - columns
      - rows
      - failed
      - verdicts
      - bad_rows
      - good_rows
    BatchRequest:
      type: object
      description: Many summaries of one type, as rows.
      properties:
        hypotheses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hypothesis'
          minItems: 2
          maxItems: 64
          description: The rival hypotheses. Without them, `test` applies.
          title: Hypotheses
        test:
          anyOf:
          - $ref: '#/components/schemas/Test'
          - type: 'null'
          description: Shorthand for the default hypotheses.
          title: Test
        compare:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Sides'
          minItems: 1
          maxItems: 4096
          description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
            has its own.'
          title: Comparisons
        confirm:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 60
            maxItems: 100
          - type: string
            minLength: 1
            maxLength: 60
          - type: 'null'
          description: The codes of doubts that you have checked, so that the request is answered as it is.
          default: []
          title: Doubts that are confirmed
        type:
          type: string
          enum:
          - t_test
          - estimate
          - one_way_anova
          - correlation
          - kendall
          - regression
          - binomial
          - poisson
          - two_proportions
          - two_rates
          - reported
          - chi_square
          - f_test
          description: The data type of every row.
          title: Type
          x-words:
            t_test: T test
            estimate: Estimate
            one_way_anova: One way anova
            correlation: Correlation
            kendall: Kendall
            regression: Regression
            binomial: Yes or no (logistic)
            poisson: Nothing
            two_proportions: Two proportions
            two_rates: Two rates
            reported: Reported
            chi_square: Chi square
            f_test: F test
        columns:
          type:
          - object
          - 'null'
          additionalProperties:
            type:
            - string
            - 'null'
            minLength: 1
            maxLength: 200
          maxProperties: 1000
          description: The column that holds a field, where it has another name. Null, for a field or for any column's
            name, says that the column only passes through.
          title: Columns
        set:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: number
            - type: string
            - type: boolean
            - type: 'null'
          maxProperties: 64
          description: Data fields that are the same in every row, such as `design`.
          title: The same in every row
        given:
          anyOf:
          - $ref: '#/components/schemas/EarlierData'
          - type: 'null'
          description: Earlier, independent data that every row learns from.
          title: Earlier data
        rows:
          type: array
          items:
            type: object
            additionalProperties: true
          maxItems: 1000000
          description: The summaries. Columns that are not fields of the type pass through.
          title: Rows
      required:
      - type
      - rows
      additionalProperties: false
    BetaPrior:
      type: object
      description: A beta distribution, stretched over the range of a bounded parameter.
      properties:
        type:
          type: string
          enum:
          - beta
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: Cut off below
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: Cut off above
        outside:
          type:
          - boolean
          - 'null'
          description: Whether to keep the part outside `lower` and `upper` instead. It needs both.
          default: false
          title: Keep the outside
        alpha:
          type: number
          minimum: 0.01
          maximum: 1000000000.0
          description: The first shape parameter. A larger value moves the mass up.
          title: Shape α
        beta:
          type: number
          minimum: 0.01
          maximum: 1000000000.0
          description: The second shape parameter. A larger value moves the mass down.
          title: Shape β
      title: Beta
      required:
      - type
      - alpha
      - beta
      additionalProperties: false
    BiasModel:
      type: object
      description: One account of publication bias, averaged over the hypotheses and the sets of moderators.
      properties:
        name:
          type: string
          description: The name of the model. The model without bias is `none`.
        prior_probability:
          type: number
          minimum: 0
          maximum: 1
          description: The probability of the model before the data.
        posterior_probability:
          type: number
          minimum: 0
          maximum: 1
          description: The probability of the model after the data.
      required:
      - name
      - prior_probability
      - posterior_probability
    BinomialData:
      type: object
      description: Successes in a fixed number of independent trials.
      properties:
        type:
          type: string
          enum:
          - binomial
          description: Selects this variant.
        successes:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of successes.
          title: Successes
        trials:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The number of trials.
          title: Trials
      title: One proportion
      x-purpose: Counts and rates
      x-start: summary
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-additive:
      - successes
      - trials
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      required:
      - type
      - successes
      - trials
      additionalProperties: false
    BinomialStudy:
      type: object
      description: Successes will be counted in a fixed number of trials.
      properties:
        type:
          type: string
          enum:
          - binomial
          description: Selects this variant.
        trials:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The number of trials.
          title: Trials
      x-outcome: successes
      x-sizes:
      - trials
      required:
      - type
      - trials
      additionalProperties: false
    BinomialTable:
      type: object
      description: A table of observations and a formula, which are reduced to `binomial` data.
      properties:
        type:
          type: string
          enum:
          - binomial
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The columns to use: `~ x`, or `count ~ x`.'
          title: Formula
          x-table: true
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
          x-table: true
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
          x-table: true
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
          x-table: true
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
          x-table: true
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
          x-table: true
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
          x-table: true
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
          x-table: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out as missing or unpaired.
          readOnly: true
          x-table: true
        summary:
          type:
          - object
          - 'null'
          description: In an answer, the statistics that the table was reduced to.
          readOnly: true
          x-table: true
        success:
          type:
          - string
          - number
          - boolean
          - 'null'
          description: 'The outcome that is counted. Default: 1, true, yes or y.'
          title: Outcome that is counted
          x-table: true
      title: One proportion, from a table
      x-table: true
      required:
      - type
      - formula
      additionalProperties: false
    CategoriesHypothesis:
      type: object
      description: Fixed proportions, or order constraints on them. With neither, the proportions are unconstrained.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: A name that no other hypothesis has.
          title: Name
        prior_weight:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The hypothesis's relative prior probability. Weights are normalised.
          default: 1.0
          title: Prior weight
        proportions:
          type:
          - array
          - 'null'
          items:
            type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          minItems: 2
          maxItems: 1000
          description: The proportion of each category, in any unit. They are normalised.
          title: Proportions
        constraints:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/CategoryOrder'
          maxItems: 64
          description: Orders that all hold.
          title: Constraints
      required:
      - name
      additionalProperties: false
    CategoriesTest:
      type: object
      description: The expected proportions (`H0`) against unconstrained ones (`H1`).
      properties:
        prior_odds:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior odds of H1 to H0. Default: 1.'
          title: Prior odds
      additionalProperties: false
    CategoryOrder:
      type: object
      description: An order of some categories' proportions.
      properties:
        increasing:
          type: array
          items:
            anyOf:
            - type:
              - string
              - number
              - boolean
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 64
          minItems: 2
          maxItems: 64
          description: Category labels, from the lowest proportion to the highest. Labels in an inner list are unordered.
          title: Order
      required:
      - increasing
      additionalProperties: false
    CauchyPrior:
      type: object
      description: 'A Cauchy distribution: half its mass lies within one scale of its centre.'
      properties:
        type:
          type: string
          enum:
          - cauchy
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: Cut off below
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: Cut off above
        outside:
          type:
          - boolean
          - 'null'
          description: Whether to keep the part outside `lower` and `upper` instead. It needs both.
          default: false
          title: Keep the outside
        location:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The centre, before any truncation.
          default: 0.0
          title: Location
        scale:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The scale, before any truncation.
          title: Scale
      title: Cauchy
      required:
      - type
      - scale
      additionalProperties: false
    CellStatistics:
      type: object
      description: One cell of the design. Give its level of each factor too, under that factor's name.
      properties:
        n:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The number of observations in the cell, which may not be empty.
          title: Sample size
        mean:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The mean of the cell.
          title: Mean
        sd:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1.0e+100
          description: The cell's standard deviation. A cell of one needs none.
          title: SD
      required:
      - n
      - mean
      additionalProperties: true
    Chances:
      type: object
      description: How the study may turn out under one truth.
      properties:
        truth:
          type: string
          description: The truth.
        for_numerator:
          type: number
          minimum: 0
          maximum: 1
          description: The chance of a Bayes factor of at least the threshold.
        inconclusive:
          type: number
          minimum: 0
          maximum: 1
          description: The chance of one in between.
        for_denominator:
          type: number
          minimum: 0
          maximum: 1
          description: The chance of one of at most 1 / threshold.
        expected_size:
          type: number
          description: With `looks`, the mean of the first size when the study ends.
        by_look:
          type: array
          items:
            $ref: '#/components/schemas/Stop'
          description: With `looks`, where it stops.
      required:
      - truth
      - for_numerator
      - inconclusive
      - for_denominator
    ChiSquareData:
      type: object
      description: A χ² statistic, for when the counts behind it are not available.
      properties:
        type:
          type: string
          enum:
          - chi_square
          description: Selects this variant.
        chi_square:
          type: number
          minimum: 0
          maximum: 1000000000000.0
          description: The χ² statistic.
          title: χ² statistic
        df:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The degrees of freedom of the χ² statistic.
          title: Degrees of freedom
        n:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The total number of observations.
          title: Sample size
      title: A χ² statistic
      x-purpose: A printed result
      x-start: paper
      x-test: '#/components/schemas/LinearTest'
      x-test-fields-beside-hypotheses:
      - scale
      required:
      - type
      - chi_square
      - df
      - n
      additionalProperties: false
    ColumnUse:
      type: object
      description: What became of the input's columns.
      properties:
        used:
          type: array
          items:
            type: string
          description: The columns that were read.
        passed_through:
          type: array
          items:
            type: string
          description: The columns that were only copied.
        fields:
          type: object
          additionalProperties:
            type: string
          description: The column that each field was read from.
      required:
      - used
      - passed_through
      - fields
    Comparison:
      type: object
      description: The evidence for one hypothesis over another.
      properties:
        numerator:
          type: string
          description: The hypothesis that a Bayes factor above 1 favors.
        denominator:
          type: string
          description: The hypothesis that a Bayes factor below 1 favors.
        bayes_factor:
          type:
          - number
          - 'null'
          description: The ratio of the marginal likelihoods. Null where it overflows.
        log_bayes_factor:
          type:
          - number
          - 'null'
          description: The natural log of the Bayes factor. Null where it is not finite.
        numerical_error:
          type: number
          description: A conservative estimate of the absolute error in the log.
        prior_odds:
          type:
          - number
          - 'null'
          description: The odds of the numerator to the denominator before the data.
        posterior_odds:
          type:
          - number
          - 'null'
          description: The odds after the data. Null where they overflow.
        log_posterior_odds:
          type:
          - number
          - 'null'
          description: The natural log of the posterior odds. Null where not finite.
        favors:
          type:
          - string
          - 'null'
          description: The hypothesis that predicted the data better. Null at a tie.
        strength:
          type:
          - string
          - 'null'
          enum:
          - bare_mention
          - substantial
          - strong
          - decisive
          - null
          description: Kass and Raftery's label, which changes at factors of 3.2, 10 and 100. Null where both are
            ruled out.
        bayes_factor_text:
          type: string
          description: The Bayes factor for display, such as `6.40`, `1/6.40` or `3.1e412`.
        summary:
          type: string
          description: The result as a sentence.
      required:
      - numerator
      - denominator
      - bayes_factor
      - log_bayes_factor
      - numerical_error
      - prior_odds
      - posterior_odds
      - log_posterior_odds
      - favors
      - strength
      - bayes_factor_text
      - summary
    ConstrainedHypothesis:
      type: object
      description: A linear model, with optional constraints on its effects.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: A name that no other hypothesis has.
          title: Name
        prior_weight:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The hypothesis's relative prior probability. Weights are normalised.
          default: 1.0
          title: Prior weight
        terms:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 1000
            maxItems: 64
          - type: string
            minLength: 1
            maxLength: 1000
          description: The terms of the model. The null model has none.
          title: Terms
        constraints:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Constraint'
          maxItems: 16
          description: Constraints that all hold.
          title: Constraints
      required:
      - name
      - terms
      additionalProperties: false
    Constraint:
      type: object
      description: An order of a factor's levels, levels that are equal, the sign of a slope, or an order of slopes.
      properties:
        term:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 1000
          description: The factor or covariate that is constrained. `slopes` takes none.
          title: Term
        increasing:
          type:
          - array
          - 'null'
          items:
            anyOf:
            - type:
              - string
              - number
              - boolean
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 16
          minItems: 2
          maxItems: 16
          description: The factor's levels, from the lowest effect to the highest. Levels in an inner list are unordered.
          title: Order
        equal:
          type:
          - array
          - 'null'
          items:
            type:
            - string
            - number
            - boolean
          minItems: 2
          maxItems: 1000
          description: Levels that are equal, and merged in every term.
          title: Equal levels
        sign:
          type:
          - string
          - 'null'
          enum:
          - positive
          - negative
          - null
          description: The sign of a covariate's slope.
          title: Sign
          x-words:
            positive: Positive
            negative: Negative
        slopes:
          type:
          - array
          - 'null'
          items:
            type: string
            minLength: 1
            maxLength: 1000
          minItems: 2
          maxItems: 16
          description: Covariates, from the lowest standardised slope to the highest.
          title: Slopes
      additionalProperties: false
    ContingencyData:
      type: object
      description: A two-way table of counts. H0 is independence, and H1 is association (Gunel and Dickey, 1974).
      properties:
        type:
          type: string
          enum:
          - contingency
          description: Selects this variant.
        table:
          type: array
          items:
            type: array
            items:
              type: integer
              minimum: 0
              maximum: 1000000000
            minItems: 2
            maxItems: 5000
          minItems: 2
          maxItems: 5000
          description: The counts, row by row and without totals. A table may have up to 10,000 cells.
          title: Table
        sampling:
          type: string
          enum:
          - joint
          - rows
          - columns
          - poisson
          - hypergeometric
          description: 'What the design fixed: the total (`joint`), the totals of the `rows` or the `columns`, nothing
            (`poisson`), or both margins of a 2×2 table (`hypergeometric`).'
          title: Fixed by the design
          x-words:
            joint: The grand total
            rows: Row totals
            columns: Column totals
            poisson: Nothing
            hypergeometric: Row and column totals
        concentration:
          type:
          - number
          - 'null'
          minimum: 1
          maximum: 1000000000.0
          description: The shape of the Dirichlet prior on each cell.
          default: 1.0
          title: Prior concentration
      title: Contingency table
      x-purpose: Counts and rates
      x-start: summary
      x-test: '#/components/schemas/TableTest'
      x-test-fields-beside-hypotheses: []
      x-additive:
      - table
      required:
      - type
      - table
      - sampling
      additionalProperties: false
    ContingencyTable:
      type: object
      description: A table of observations and a formula, which are reduced to `contingency` data.
      properties:
        type:
          type: string
          enum:
          - contingency
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The columns to use: `~ a + b`, or `count ~ a + b`, where `a` gives the rows.'
          title: Formula
          x-table: true
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
          x-table: true
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
          x-table: true
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
          x-table: true
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
          x-table: true
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
          x-table: true
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
          x-table: true
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
          x-table: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out as missing or unpaired.
          readOnly: true
          x-table: true
        summary:
          type:
          - object
          - 'null'
          description: In an answer, the statistics that the table was reduced to.
          readOnly: true
          x-table: true
        sampling:
          type: string
          enum:
          - joint
          - rows
          - columns
          - poisson
          - hypergeometric
          description: 'What the design fixed: the total (`joint`), the totals of the `rows` or the `columns`, nothing
            (`poisson`), or both margins of a 2×2 table (`hypergeometric`).'
          title: Fixed by the design
          x-words:
            joint: The grand total
            rows: Row totals
            columns: Column totals
            poisson: Nothing
            hypergeometric: Row and column totals
        concentration:
          type:
          - number
          - 'null'
          minimum: 1
          maximum: 1000000000.0
          description: The shape of the Dirichlet prior on each cell.
          default: 1.0
          title: Prior concentration
      title: Contingency table, from a table
      x-table: true
      required:
      - type
      - formula
      - sampling
      additionalProperties: false
    Contrast:
      type: object
      description: A weighted sum of the effects of one term's levels.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: A name for the contrast.
          title: Name
        term:
          type: string
          minLength: 1
          maxLength: 1000
          description: The factor or interaction whose levels are contrasted.
          title: Term
        weights:
          type: object
          additionalProperties:
            type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          maxProperties: 1000
          description: The weight of each level. The weights sum to 0. An interaction's level is written `a:b`.
          title: Weights
      required:
      - name
      - term
      - weights
      additionalProperties: false
    ContrastEstimate:
      type: object
      description: A contrast of one term's effects.
      properties:
        mean:
          type:
          - number
          - 'null'
          description: The posterior mean.
        sd:
          type:
          - number
          - 'null'
          description: The posterior standard deviation. Null where the tails are too heavy for one.
        median:
          type:
          - number
          - 'null'
          description: The posterior median.
        interval:
          type: array
          items:
            type:
            - number
            - 'null'
          minItems: 2
          maxItems: 2
          description: The equal-tailed credible interval.
        probability_positive:
          type: number
          minimum: 0
          maximum: 1
          description: The posterior probability of a value above 0, given the model. For a tested intercept, above
            its value.
        ratio:
          $ref: '#/components/schemas/Ratio'
          description: Its exponential, where it is on a log scale.
        name:
          type: string
          description: The name of the contrast.
        term:
          type: string
          description: The term whose levels are contrasted.
        weights:
          type: object
          additionalProperties:
            type: number
          maxProperties: 1000
          description: The weight of each level.
      required:
      - mean
      - sd
      - median
      - interval
      - probability_positive
      - name
      - term
      - weights
    CorrelationData:
      type: object
      description: A Pearson correlation of bivariate normal data, or a partial one.
      properties:
        type:
          type: string
          enum:
          - correlation
          description: Selects this variant.
        x:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            minimum: -1.0e+100
            maximum: 1.0e+100
          minItems: 3
          maxItems: 1000000
          description: The first variable. A null drops its pair.
          title: First variable or group
        y:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            minimum: -1.0e+100
            maximum: 1.0e+100
          minItems: 3
          maxItems: 1000000
          description: The second variable, in the same order as `x`.
          title: Second variable or group
        missing:
          anyOf:
          - type: array
            items:
              type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            maxItems: 100
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: Values in `x` and `y` that mean missing, such as -99.
          title: Values that mean missing
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, how many pairs were left out as missing.
          readOnly: true
        r:
          type:
          - number
          - 'null'
          exclusiveMinimum: -1
          exclusiveMaximum: 1
          description: The observed correlation.
          title: Correlation r
        n:
          type:
          - integer
          - 'null'
          minimum: 3
          maximum: 1000000000
          description: The number of pairs.
          title: Sample size
        controls:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: 'The number of variables partialled out. `r` is then the partial correlation. Default: 0.'
          title: Variables controlled for
      title: Pearson correlation
      x-purpose: Relate variables
      x-start: summary
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      x-forms:
      - name: r
        title: A correlation
        required:
        - r
        - n
        optional: []
      - name: raw
        title: Raw data
        required:
        - x
        - y
        optional:
        - dropped
      required:
      - type
      additionalProperties: false
    CorrelationStudy:
      type: object
      description: A Pearson correlation, or a partial one.
      properties:
        type:
          type: string
          enum:
          - correlation
          description: Selects this variant.
        n:
          type: integer
          minimum: 3
          maximum: 1000000000
          description: The number of pairs.
          title: Sample size
        controls:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000
          description: 'The number of variables partialled out. Default: 0.'
          title: Variables controlled for
      x-outcome: r
      x-sizes:
      - n
      required:
      - type
      - n
      additionalProperties: false
    CorrelationTable:
      type: object
      description: A table of observations and a formula, which are reduced to `correlation` data.
      properties:
        type:
          type: string
          enum:
          - correlation
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The columns to use: `~ x + y`, or `~ x + y | a + b` for a partial correlation.'
          title: Formula
          x-table: true
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
          x-table: true
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
          x-table: true
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
          x-table: true
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
          x-table: true
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
          x-table: true
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
          x-table: true
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
          x-table: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out as missing or unpaired.
          readOnly: true
          x-table: true
        summary:
          type:
          - object
          - 'null'
          description: In an answer, the statistics that the table was reduced to.
          readOnly: true
          x-table: true
      title: Pearson correlation, from a table
      x-table: true
      required:
      - type
      - formula
      additionalProperties: false
    CosinePrior:
      type: object
      description: 'For Kendall''s τ: a density proportional to cos(πτ/2)^(2α − 1). Then sin(πτ/2) is a stretched
        beta (α, α).'
      properties:
        type:
          type: string
          enum:
          - cosine
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: Cut off below
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: Cut off above
        outside:
          type:
          - boolean
          - 'null'
          description: Whether to keep the part outside `lower` and `upper` instead. It needs both.
          default: false
          title: Keep the outside
        alpha:
          type: number
          minimum: 0.01
          maximum: 1000000000.0
          description: The shape. A larger value concentrates the mass at 0, and 1/2 is uniform.
          title: Shape α
      title: Cosine
      required:
      - type
      - alpha
      additionalProperties: false
    Crossing:
      type: object
      description: A look at which the evidence became compelling.
      properties:
        look:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The number of the look, counted from 1.
        favors:
          type: string
          description: The hypothesis that the evidence favored.
      required:
      - look
      - favors
    CurvePoint:
      type: object
      description: The Bayes factor at one value of the varied parameter.
      properties:
        value:
          type: number
          description: The value of the varied parameter.
        log_bayes_factor:
          type:
          - number
          - 'null'
          description: The log Bayes factor. Null where a hypothesis is ruled out.
      required:
      - value
      - log_bayes_factor
    Data:
      description: A summary of the data, tagged by its `type`.
      oneOf:
      - $ref: '#/components/schemas/TTestData'
      - $ref: '#/components/schemas/AnovaData'
      - $ref: '#/components/schemas/LinearModelData'
      - $ref: '#/components/schemas/EstimateData'
      - $ref: '#/components/schemas/MannWhitneyData'
      - $ref: '#/components/schemas/OneWayAnovaData'
      - $ref: '#/components/schemas/AnovaTableData'
      - $ref: '#/components/schemas/SignedRankData'
      - $ref: '#/components/schemas/CorrelationData'
      - $ref: '#/components/schemas/KendallData'
      - $ref: '#/components/schemas/RegressionMatrixData'
      - $ref: '#/components/schemas/RegressionData'
      - $ref: '#/components/schemas/BinomialData'
      - $ref: '#/components/schemas/ContingencyData'
      - $ref: '#/components/schemas/MultinomialData'
      - $ref: '#/components/schemas/PoissonData'
      - $ref: '#/components/schemas/ProportionsData'
      - $ref: '#/components/schemas/TwoProportionsData'
      - $ref: '#/components/schemas/TwoRatesData'
      - $ref: '#/components/schemas/MetaAnalysisData'
      - $ref: '#/components/schemas/ReportedData'
      - $ref: '#/components/schemas/ChiSquareData'
      - $ref: '#/components/schemas/FTestData'
      - $ref: '#/components/schemas/PooledData'
      - $ref: '#/components/schemas/TTestTable'
      - $ref: '#/components/schemas/MannWhitneyTable'
      - $ref: '#/components/schemas/SignedRankTable'
      - $ref: '#/components/schemas/CorrelationTable'
      - $ref: '#/components/schemas/KendallTable'
      - $ref: '#/components/schemas/BinomialTable'
      - $ref: '#/components/schemas/ContingencyTable'
      - $ref: '#/components/schemas/MultinomialTable'
      - $ref: '#/components/schemas/ProportionsTable'
      - $ref: '#/components/schemas/TwoProportionsTable'
      x-variants:
        t_test: '#/components/schemas/TTestData'
        anova: '#/components/schemas/AnovaData'
        linear_model: '#/components/schemas/LinearModelData'
        estimate: '#/components/schemas/EstimateData'
        mann_whitney: '#/components/schemas/MannWhitneyData'
        one_way_anova: '#/components/schemas/OneWayAnovaData'
        anova_table: '#/components/schemas/AnovaTableData'
        signed_rank: '#/components/schemas/SignedRankData'
        correlation: '#/components/schemas/CorrelationData'
        kendall: '#/components/schemas/KendallData'
        regression_matrix: '#/components/schemas/RegressionMatrixData'
        regression: '#/components/schemas/RegressionData'
        binomial: '#/components/schemas/BinomialData'
        contingency: '#/components/schemas/ContingencyData'
        multinomial: '#/components/schemas/MultinomialData'
        poisson: '#/components/schemas/PoissonData'
        proportions: '#/components/schemas/ProportionsData'
        two_proportions: '#/components/schemas/TwoProportionsData'
        two_rates: '#/components/schemas/TwoRatesData'
        meta_analysis: '#/components/schemas/MetaAnalysisData'
        reported: '#/components/schemas/ReportedData'
        chi_square: '#/components/schemas/ChiSquareData'
        f_test: '#/components/schemas/FTestData'
        pooled: '#/components/schemas/PooledData'
    Design:
      type: object
      description: The chances of compelling, inconclusive and misleading evidence.
      properties:
        study:
          $ref: '#/components/schemas/Study'
          description: The study that was sent or, with a target, the smallest that reaches it.
        threshold:
          type: number
          description: The Bayes factor that counts as compelling.
        outcomes:
          type: array
          items:
            $ref: '#/components/schemas/Chances'
          description: For each truth.
      required:
      - study
      - threshold
      - outcomes
    DesignAnswer:
      type: object
      description: What a planned study can be expected to show.
      properties:
        summary:
          type: string
          description: The main result, as a sentence.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
        hypotheses:
          type: array
          items:
            $ref: '#/components/schemas/ResolvedHypothesis'
          description: The hypotheses, in order.
        version:
          type: string
          description: The version of the service.
        comparison:
          $ref: '#/components/schemas/Pair'
          description: The two hypotheses whose Bayes factor is reported.
        design:
          $ref: '#/components/schemas/Design'
          description: The design.
      required:
      - summary
      - hypotheses
      - version
      - comparison
      - design
    DesignRequest:
      type: object
      description: A planned study, and the truths under which to judge it.
      properties:
        hypotheses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hypothesis'
          minItems: 2
          maxItems: 64
          description: The rival hypotheses. Without them, `test` applies.
          title: Hypotheses
        test:
          anyOf:
          - $ref: '#/components/schemas/Test'
          - type: 'null'
          description: Shorthand for the default hypotheses.
          title: Test
        compare:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Sides'
          minItems: 1
          maxItems: 4096
          description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
            has its own.'
          title: Comparisons
        confirm:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 60
            maxItems: 100
          - type: string
            minLength: 1
            maxLength: 60
          - type: 'null'
          description: The codes of doubts that you have checked, so that the request is answered as it is.
          default: []
          title: Doubts that are confirmed
        study:
          $ref: '#/components/schemas/Study'
          description: The study.
          title: Study
        threshold:
          type:
          - number
          - 'null'
          minimum: 1.001
          maximum: 1.0e+100
          description: The Bayes factor, either way, that counts as compelling.
          default: 10.0
          title: Bayes factor needed
        truths:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Truth'
          minItems: 1
          maxItems: 64
          description: 'Default: the denominator, and then the numerator.'
          title: Truths
        target:
          anyOf:
          - $ref: '#/components/schemas/Target'
          - type: 'null'
          description: Asks for the smallest study that reaches it. For counts, the next ten sizes must reach it
            too.
          title: Target
        looks:
          anyOf:
          - type: array
            items:
              type: number
              minimum: 1.0e-100
              maximum: 1.0e+100
            minItems: 1
            maxItems: 1000
          - type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          - type: 'null'
          description: Rising values of the study's first size, at which it stops if the evidence is compelling.
            Other sizes keep their ratio to it, and the last look is the study.
          title: Looks
      required:
      - study
      additionalProperties: false
    EarlierData:
      description: One study, or several pooled.
      oneOf:
      - $ref: '#/components/schemas/TTestData'
      - $ref: '#/components/schemas/EstimateData'
      - $ref: '#/components/schemas/MannWhitneyData'
      - $ref: '#/components/schemas/SignedRankData'
      - $ref: '#/components/schemas/CorrelationData'
      - $ref: '#/components/schemas/KendallData'
      - $ref: '#/components/schemas/BinomialData'
      - $ref: '#/components/schemas/PoissonData'
      - $ref: '#/components/schemas/TwoProportionsData'
      - $ref: '#/components/schemas/TwoRatesData'
      - $ref: '#/components/schemas/ReportedData'
      - $ref: '#/components/schemas/PooledData'
      - $ref: '#/components/schemas/TTestTable'
      - $ref: '#/components/schemas/MannWhitneyTable'
      - $ref: '#/components/schemas/SignedRankTable'
      - $ref: '#/components/schemas/CorrelationTable'
      - $ref: '#/components/schemas/KendallTable'
      - $ref: '#/components/schemas/BinomialTable'
      - $ref: '#/components/schemas/TwoProportionsTable'
      x-variants:
        t_test: '#/components/schemas/TTestData'
        estimate: '#/components/schemas/EstimateData'
        mann_whitney: '#/components/schemas/MannWhitneyData'
        signed_rank: '#/components/schemas/SignedRankData'
        correlation: '#/components/schemas/CorrelationData'
        kendall: '#/components/schemas/KendallData'
        binomial: '#/components/schemas/BinomialData'
        poisson: '#/components/schemas/PoissonData'
        two_proportions: '#/components/schemas/TwoProportionsData'
        two_rates: '#/components/schemas/TwoRatesData'
        reported: '#/components/schemas/ReportedData'
        pooled: '#/components/schemas/PooledData'
    EffectEstimate:
      type: object
      description: A covariate's slope, a level's deviation from the unweighted mean of its term's levels, or a
        tested intercept.
      properties:
        mean:
          type:
          - number
          - 'null'
          description: The posterior mean.
        sd:
          type:
          - number
          - 'null'
          description: The posterior standard deviation. Null where the tails are too heavy for one.
        median:
          type:
          - number
          - 'null'
          description: The posterior median.
        interval:
          type: array
          items:
            type:
            - number
            - 'null'
          minItems: 2
          maxItems: 2
          description: The equal-tailed credible interval.
        probability_positive:
          type: number
          minimum: 0
          maximum: 1
          description: The posterior probability of a value above 0, given the model. For a tested intercept, above
            its value.
        ratio:
          $ref: '#/components/schemas/Ratio'
          description: Its exponential, where it is on a log scale.
        term:
          type: string
          description: The term that the effect belongs to.
        level:
          type: string
          description: The level, or an interaction's cell as `a:b`. A slope has none.
      required:
      - mean
      - sd
      - median
      - interval
      - probability_positive
      - term
    EffectsAnswer:
      type: object
      description: The effects in one linear model.
      properties:
        summary:
          type: string
          description: The main result, as a sentence.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
        read_as:
          type: string
          description: How the data were understood.
        data:
          $ref: '#/components/schemas/Data'
          description: The data, with every default filled in.
        test:
          $ref: '#/components/schemas/Test'
          description: The scales of the priors.
        terms:
          type: array
          items:
            type: string
          description: The model's fixed terms.
        level:
          type: number
          description: The probability within each credible interval.
        effects:
          type: array
          items:
            $ref: '#/components/schemas/EffectEstimate'
          description: The effects, by term and then by level.
        contrasts:
          type: array
          items:
            $ref: '#/components/schemas/ContrastEstimate'
          description: The requested contrasts, or else the pairwise differences.
        version:
          type: string
          description: The version of the service.
      required:
      - summary
      - read_as
      - data
      - test
      - terms
      - level
      - effects
      - contrasts
      - version
    EstimableData:
      description: Data that have a posterior.
      oneOf:
      - $ref: '#/components/schemas/TTestData'
      - $ref: '#/components/schemas/AnovaData'
      - $ref: '#/components/schemas/LinearModelData'
      - $ref: '#/components/schemas/EstimateData'
      - $ref: '#/components/schemas/MannWhitneyData'
      - $ref: '#/components/schemas/SignedRankData'
      - $ref: '#/components/schemas/CorrelationData'
      - $ref: '#/components/schemas/KendallData'
      - $ref: '#/components/schemas/BinomialData'
      - $ref: '#/components/schemas/PoissonData'
      - $ref: '#/components/schemas/ProportionsData'
      - $ref: '#/components/schemas/TwoProportionsData'
      - $ref: '#/components/schemas/TwoRatesData'
      - $ref: '#/components/schemas/MetaAnalysisData'
      - $ref: '#/components/schemas/ReportedData'
      - $ref: '#/components/schemas/PooledData'
      - $ref: '#/components/schemas/TTestTable'
      - $ref: '#/components/schemas/MannWhitneyTable'
      - $ref: '#/components/schemas/SignedRankTable'
      - $ref: '#/components/schemas/CorrelationTable'
      - $ref: '#/components/schemas/KendallTable'
      - $ref: '#/components/schemas/BinomialTable'
      - $ref: '#/components/schemas/ProportionsTable'
      - $ref: '#/components/schemas/TwoProportionsTable'
      x-variants:
        t_test: '#/components/schemas/TTestData'
        anova: '#/components/schemas/AnovaData'
        linear_model: '#/components/schemas/LinearModelData'
        estimate: '#/components/schemas/EstimateData'
        mann_whitney: '#/components/schemas/MannWhitneyData'
        signed_rank: '#/components/schemas/SignedRankData'
        correlation: '#/components/schemas/CorrelationData'
        kendall: '#/components/schemas/KendallData'
        binomial: '#/components/schemas/BinomialData'
        poisson: '#/components/schemas/PoissonData'
        proportions: '#/components/schemas/ProportionsData'
        two_proportions: '#/components/schemas/TwoProportionsData'
        two_rates: '#/components/schemas/TwoRatesData'
        meta_analysis: '#/components/schemas/MetaAnalysisData'
        reported: '#/components/schemas/ReportedData'
        pooled: '#/components/schemas/PooledData'
    Estimate:
      type: object
      description: 'The posterior of an effect or a contrast: in the outcome''s units, or on the scale of its family''s
        link.'
      properties:
        mean:
          type:
          - number
          - 'null'
          description: The posterior mean.
        sd:
          type:
          - number
          - 'null'
          description: The posterior standard deviation. Null where the tails are too heavy for one.
        median:
          type:
          - number
          - 'null'
          description: The posterior median.
        interval:
          type: array
          items:
            type:
            - number
            - 'null'
          minItems: 2
          maxItems: 2
          description: The equal-tailed credible interval.
        probability_positive:
          type: number
          minimum: 0
          maximum: 1
          description: The posterior probability of a value above 0, given the model. For a tested intercept, above
            its value.
        ratio:
          $ref: '#/components/schemas/Ratio'
          description: Its exponential, where it is on a log scale.
      required:
      - mean
      - sd
      - median
      - interval
      - probability_positive
    EstimateData:
      type: object
      description: An estimate in raw units, or a ratio, with its uncertainty.
      properties:
        type:
          type: string
          enum:
          - estimate
          description: Selects this variant.
        estimate:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The estimate, such as a difference or a slope, but not a ratio.
          title: Estimate
        se:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The standard error of the estimate.
          title: Standard error
        df:
          type:
          - number
          - 'null'
          minimum: 0.01
          maximum: 1000000000.0
          description: The degrees of freedom. Without them, the likelihood is normal.
          title: Degrees of freedom
        t:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The estimate divided by its standard error.
          title: t statistic
        ratio:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: A hazard, odds or risk ratio. The parameter is its log.
          title: Ratio
        per_unit:
          type:
          - boolean
          - 'null'
          description: Whether the ratio is for one unit of a predictor, such as a year, and not for two groups.
          title: For one unit of a predictor
        ci_lower:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The lower end of the confidence interval.
          title: Interval from
        ci_upper:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The upper end of the confidence interval.
          title: Interval to
        ci_level:
          type:
          - number
          - 'null'
          minimum: 0.01
          maximum: 0.999999999
          description: 'The confidence level. Default: 0.95.'
          title: Confidence level
        mean1:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The mean of the first group.
          title: Mean 1
        sd1:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1.0e+100
          description: The standard deviation of the first group.
          title: SD 1
        n1:
          type:
          - integer
          - 'null'
          minimum: 2
          maximum: 1000000000
          description: The size of the first group.
          title: Size of group 1
        mean2:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The mean of the second group, which is subtracted.
          title: Mean 2
        sd2:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1.0e+100
          description: The standard deviation of the second group.
          title: SD 2
        n2:
          type:
          - integer
          - 'null'
          minimum: 2
          maximum: 1000000000
          description: The size of the second group.
          title: Size of group 2
      title: An estimate or ratio, with its uncertainty
      x-purpose: Compare means
      x-start: summary
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      x-forms:
      - name: se
        title: An estimate
        required:
        - estimate
        - se
        optional:
        - df
        - t
      - name: t
        title: An estimate with its t
        required:
        - estimate
        - t
        optional:
        - df
      - name: interval
        title: A confidence interval
        required:
        - ci_lower
        - ci_upper
        optional:
        - estimate
        - ci_level
        - df
      - name: ratio
        title: A ratio
        required:
        - ratio
        - ci_lower
        - ci_upper
        optional:
        - ci_level
        - df
        - per_unit
      - name: means
        title: A difference of means
        required:
        - mean1
        - sd1
        - n1
        - mean2
        - sd2
        - n2
        optional: []
      required:
      - type
      additionalProperties: false
    EstimateStudy:
      type: object
      description: An estimate with a known standard error.
      properties:
        type:
          type: string
          enum:
          - estimate
          description: Selects this variant.
        se:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The standard error.
          title: Standard error
        df:
          type:
          - number
          - 'null'
          minimum: 0.01
          maximum: 1000000000.0
          description: Its degrees of freedom. Without them the estimate is normal.
          title: Degrees of freedom
        log_ratio:
          type:
          - boolean
          - 'null'
          description: True where the estimate is the log of a hazard, odds or risk ratio.
          title: Log ratio
      x-outcome: estimate
      x-sizes: []
      required:
      - type
      - se
      additionalProperties: false
    EvidenceAnswer:
      type: object
      description: Marginal likelihoods, Bayes factors and posterior odds.
      properties:
        summary:
          type: string
          description: The main result, as a sentence.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
        read_as:
          type: string
          description: How the data were understood, such as `t_test, two_groups, 20 and 20`.
        comparison:
          $ref: '#/components/schemas/Pair'
          description: The comparison that `summary` describes.
        data:
          $ref: '#/components/schemas/Data'
          description: The data, with every default filled in.
        given:
          $ref: '#/components/schemas/EarlierData'
          description: The earlier data, with every default filled in.
        test:
          $ref: '#/components/schemas/Test'
          description: For linear models, the prior scales and options that were used.
        parameter:
          type: string
          description: The name of the parameter that the priors describe.
        marginal_likelihood_kind:
          type: string
          enum:
          - probability
          - density
          - relative
          description: Whether marginal likelihoods are probabilities, densities of the statistic, or ratios to
            the null model's.
        hypotheses:
          type: array
          items:
            $ref: '#/components/schemas/WeighedHypothesis'
          description: The hypotheses, in order.
        comparisons:
          type: array
          items:
            $ref: '#/components/schemas/Comparison'
          description: The comparisons, in order.
        inclusion:
          type: array
          items:
            $ref: '#/components/schemas/TermInclusion'
          description: The evidence for each term.
        bias_models:
          type: array
          items:
            $ref: '#/components/schemas/BiasModel'
          description: In a meta-analysis with `publication_bias`, the models of that bias.
        models_considered:
          type: integer
          minimum: 2
          maximum: 1000000000
          description: The number of models. Above 256, only the most probable are listed.
        version:
          type: string
          description: The version of the service.
      required:
      - summary
      - read_as
      - comparison
      - data
      - marginal_likelihood_kind
      - hypotheses
      - comparisons
      - version
    EvidenceRatio:
      type: object
      description: How much better one value predicted the data than the hypothesis did as a whole.
      properties:
        value:
          type: number
          description: The value of the parameter.
        evidence_ratio:
          type:
          - number
          - 'null'
          description: p(data | value) / p(data | hypothesis). Null where too large.
        log_evidence_ratio:
          type:
          - number
          - 'null'
          description: The natural log of the ratio. Null where the ratio is 0.
      required:
      - value
      - evidence_ratio
      - log_evidence_ratio
    EvidenceRequest:
      type: object
      description: Data, and the hypotheses to compare on them.
      properties:
        hypotheses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hypothesis'
          minItems: 2
          maxItems: 64
          description: The rival hypotheses. Without them, `test` applies.
          title: Hypotheses
        test:
          anyOf:
          - $ref: '#/components/schemas/Test'
          - type: 'null'
          description: Shorthand for the default hypotheses.
          title: Test
        compare:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Sides'
          minItems: 1
          maxItems: 4096
          description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
            has its own.'
          title: Comparisons
        confirm:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 60
            maxItems: 100
          - type: string
            minLength: 1
            maxLength: 60
          - type: 'null'
          description: The codes of doubts that you have checked, so that the request is answered as it is.
          default: []
          title: Doubts that are confirmed
        data:
          $ref: '#/components/schemas/Data'
          description: What was observed.
          title: Data
        given:
          anyOf:
          - $ref: '#/components/schemas/EarlierData'
          - type: 'null'
          description: Earlier, independent data of the same type. They update the priors first, which gives the
            replication Bayes factor. `prior_weight` is then the weight after the earlier data.
          title: Earlier data
      required:
      - data
      additionalProperties: false
    FTestData:
      type: object
      description: The F of one factor, between subjects or within them.
      properties:
        type:
          type: string
          enum:
          - f_test
          description: Selects this variant.
        f:
          type: number
          minimum: 0
          maximum: 1000000000000.0
          description: The F statistic.
          title: F statistic
        df1:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The effect's degrees of freedom, with no correction for sphericity.
          title: Effect df
        df2:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The error's degrees of freedom, with no correction for sphericity.
          title: Error df
        design:
          type: string
          enum:
          - between
          - within
          description: 'The design: `between` subjects, or `within` for repeated measures.'
          title: Design
          x-words:
            between: Between subjects
            within: Within subjects
      title: An F statistic
      x-purpose: A printed result
      x-start: paper
      x-test: '#/components/schemas/LinearTest'
      x-test-fields-beside-hypotheses:
      - scale
      required:
      - type
      - f
      - df1
      - df2
      - design
      additionalProperties: false
    Factor:
      type: object
      description: A factor of a balanced design.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: The name of the factor.
          title: Name
        levels:
          type: integer
          minimum: 2
          maximum: 1000
          description: The number of levels of the factor.
          title: Levels
        within:
          type:
          - boolean
          - 'null'
          description: Whether each subject is measured at every level.
          default: false
          title: Within subjects
      required:
      - name
      - levels
      additionalProperties: false
    FactorialTest:
      type: object
      description: Every model that respects marginality, or with `pairs`, every partition of one factor's levels.
      properties:
        prior_odds:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior odds of H1 to H0. Default: 1.'
          title: Prior odds
        scale:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
          - type: 'null'
          description: 'The scale of the prior on standardised effects: a number or a name. Default: `medium`.'
          title: Prior scale
          x-words:
            medium: Medium
            wide: Wide
            ultrawide: Ultrawide
        pairs:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 200
          description: A factor of up to 6 levels, for post hoc tests of each pair of levels.
          title: Post hoc pairs of
      additionalProperties: false
    FieldProblem:
      type: object
      description: One fault in a request.
      properties:
        code:
          type: string
          description: A stable name for the kind of fault. A doubt's code can be listed in `confirm`.
        pointer:
          type: string
          description: A JSON pointer to the field, such as `/data/successes`.
        detail:
          type: string
          description: What is wrong, and how to fix it.
        is_doubt:
          type: boolean
          description: Whether its code can be listed in `confirm`.
        question:
          type: string
          description: 'For a doubt or an ambiguity: what was seen and what it would do, in a person''s words.'
        cures:
          type: array
          items:
            $ref: '#/components/schemas/OfferedCure'
          description: Each cure or reading that a program can apply.
      required:
      - code
      - pointer
      - detail
      - is_doubt
    FittingType:
      type: object
      description: A data type for whose rows the table has the columns.
      properties:
        type:
          type: string
          enum:
          - t_test
          - estimate
          - one_way_anova
          - correlation
          - kendall
          - regression
          - binomial
          - poisson
          - two_proportions
          - two_rates
          - reported
          - chi_square
          - f_test
          description: The type, as a batch takes it.
        fields:
          type: object
          additionalProperties:
            type: string
          description: The column that is named like each field, or that holds reported results.
      required:
      - type
      - fields
    GammaPrior:
      type: object
      description: A gamma distribution, with mean shape / rate.
      properties:
        type:
          type: string
          enum:
          - gamma
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: Cut off below
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: Cut off above
        outside:
          type:
          - boolean
          - 'null'
          description: Whether to keep the part outside `lower` and `upper` instead. It needs both.
          default: false
          title: Keep the outside
        shape:
          type: number
          minimum: 0.01
          maximum: 1000000000.0
          description: The shape parameter.
          title: Shape
        rate:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The rate parameter, which is 1 / scale.
          title: Rate
        negative:
          type:
          - boolean
          - 'null'
          description: Whether to reflect the distribution onto the negative values.
          default: false
          title: Mirror below zero
      title: Gamma
      required:
      - type
      - shape
      - rate
      additionalProperties: false
    Health:
      type: object
      description: The service is up.
      properties:
        status:
          type: string
          description: Always `ok`.
        version:
          type: string
          description: The version of the service.
      required:
      - status
      - version
    Heterogeneity:
      type: object
      description: The posterior of τ, averaged over the hypotheses that do not fix it at 0. If all do, it is 0.
      properties:
        mean:
          type:
          - number
          - 'null'
          description: The posterior mean. Null where the tails are too heavy for one.
        sd:
          type:
          - number
          - 'null'
          description: The posterior standard deviation. Null where the tails are too heavy for one.
        median:
          type:
          - number
          - 'null'
          description: The posterior median.
        interval:
          type: array
          items:
            type:
            - number
            - 'null'
          minItems: 2
          maxItems: 2
          description: The equal-tailed credible interval.
        probability:
          type: number
          minimum: 0
          maximum: 1
          description: The posterior probability of the hypotheses that do not fix τ at 0.
      required:
      - mean
      - sd
      - median
      - interval
      - probability
    Hypothesis:
      description: A named hypothesis. A data type's `x-hypothesis` names the kind that it takes.
      anyOf:
      - $ref: '#/components/schemas/PriorHypothesis'
      - $ref: '#/components/schemas/MetaHypothesis'
      - $ref: '#/components/schemas/TermsHypothesis'
      - $ref: '#/components/schemas/ConstrainedHypothesis'
      - $ref: '#/components/schemas/CategoriesHypothesis'
    InverseGammaPrior:
      type: object
      description: An inverse gamma distribution, with mode scale / (shape + 1).
      properties:
        type:
          type: string
          enum:
          - inverse_gamma
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: Cut off below
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: Cut off above
        outside:
          type:
          - boolean
          - 'null'
          description: Whether to keep the part outside `lower` and `upper` instead. It needs both.
          default: false
          title: Keep the outside
        shape:
          type: number
          minimum: 0.01
          maximum: 1000000000.0
          description: The shape parameter.
          title: Shape
        scale:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The scale parameter.
          title: Scale
      title: Inverse gamma
      required:
      - type
      - shape
      - scale
      additionalProperties: false
    KendallData:
      type: object
      description: Kendall's rank correlation, through the normal approximation to its test statistic.
      properties:
        type:
          type: string
          enum:
          - kendall
          description: Selects this variant.
        x:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            minimum: -1.0e+100
            maximum: 1.0e+100
          minItems: 3
          maxItems: 1000000
          description: The first variable. A null drops its pair.
          title: First variable or group
        y:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            minimum: -1.0e+100
            maximum: 1.0e+100
          minItems: 3
          maxItems: 1000000
          description: The second variable, in the same order as `x`.
          title: Second variable or group
        missing:
          anyOf:
          - type: array
            items:
              type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            maxItems: 100
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: Values in `x` and `y` that mean missing, such as -99.
          title: Values that mean missing
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, how many pairs were left out as missing.
          readOnly: true
        tau:
          type:
          - number
          - 'null'
          minimum: -1
          maximum: 1
          description: The observed Kendall's τ. With many ties, give the raw data.
          title: Kendall's τ
        n:
          type:
          - integer
          - 'null'
          minimum: 3
          maximum: 1000000000
          description: The number of subjects with both values, not of comparisons among them.
          title: Sample size
      title: Kendall's rank correlation
      x-purpose: Relate variables
      x-start: summary
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      x-forms:
      - name: tau
        title: Kendall's τ
        required:
        - tau
        - n
        optional: []
      - name: raw
        title: Raw data
        required:
        - x
        - y
        optional:
        - dropped
      required:
      - type
      additionalProperties: false
    KendallTable:
      type: object
      description: A table of observations and a formula, which are reduced to `kendall` data.
      properties:
        type:
          type: string
          enum:
          - kendall
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The columns to use: `~ x + y`.'
          title: Formula
          x-table: true
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
          x-table: true
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
          x-table: true
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
          x-table: true
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
          x-table: true
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
          x-table: true
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
          x-table: true
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
          x-table: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out as missing or unpaired.
          readOnly: true
          x-table: true
        summary:
          type:
          - object
          - 'null'
          description: In an answer, the statistics that the table was reduced to.
          readOnly: true
          x-table: true
      title: Kendall's rank correlation, from a table
      x-table: true
      required:
      - type
      - formula
      additionalProperties: false
    LineFault:
      type: object
      description: A row or a cell that cannot be read.
      properties:
        row:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: Its row among the table's, from 0.
        line:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: Its line in the file, or row in the sheet, from 1.
        detail:
          type: string
          description: What is wrong, and the cure.
        question:
          type: string
          description: 'For a doubt or an ambiguity: what was seen and what it would do, in a person''s words.'
        cures:
          type: array
          items:
            $ref: '#/components/schemas/OfferedCure'
          description: Each cure or reading that a program can apply.
      required:
      - row
      - line
      - detail
    LinearModelData:
      type: object
      description: 'Raw observations and a formula: factors, covariates and random terms.'
      properties:
        type:
          type: string
          enum:
          - linear_model
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The model, as in lme4: `rt ~ shape * color + age + (1 + shape | id)`.'
          title: Formula
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
        family:
          type:
          - string
          - 'null'
          enum:
          - gaussian
          - binomial
          - poisson
          - negative_binomial
          - ordinal
          - cox
          - null
          description: 'The outcome''s distribution. Default: `binomial` for cbind(), `cox` for Surv(), and otherwise
            `gaussian`. An outcome with two values needs it.'
          title: Kind of outcome
          x-words:
            gaussian: Numbers (normal)
            binomial: Yes or no (logistic)
            poisson: Counts (Poisson)
            negative_binomial: Counts (negative binomial)
            ordinal: Ordered categories
            cox: Time to an event (Cox)
        success:
          type:
          - string
          - number
          - boolean
          - 'null'
          description: 'The outcome that is counted, or the value that means an event. Default: 1, true, yes or
            y.'
          title: Outcome that is counted
        variances:
          type:
          - string
          - 'null'
          enum:
          - equal
          - unequal
          - null
          description: Whether the cells have equal variances. They are assumed equal, unless the data show otherwise.
          title: Variances
          x-words:
            equal: Equal
            unequal: Unequal
        n:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows used.
          readOnly: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out for a missing value.
          readOnly: true
      title: ANOVA, regression or mixed model
      x-purpose: Compare means
      x-start: observations
      x-test: '#/components/schemas/LinearModelTest'
      x-test-fields-beside-hypotheses:
      - scale
      - covariate_scale
      - random_scale
      - keep
      - intercept
      x-hypothesis: '#/components/schemas/ConstrainedHypothesis'
      required:
      - type
      - formula
      additionalProperties: false
    LinearModelTest:
      type: object
      description: The submodels of a formula. `scale` applies to the terms that contain only factors.
      properties:
        prior_odds:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior odds of H1 to H0. Default: 1.'
          title: Prior odds
        scale:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
          - type: 'null'
          description: 'The scale of the prior on standardised effects: a number or a name. Default: `medium`.'
          title: Prior scale
          x-words:
            medium: Medium
            wide: Wide
            ultrawide: Ultrawide
        pairs:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 200
          description: A factor of up to 6 levels, for post hoc tests of each pair of levels.
          title: Post hoc pairs of
        covariate_scale:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
          - type: 'null'
          description: 'The prior scale of fixed terms with a covariate: a number or a name. Default: `medium`,
            √2/4.'
          title: Prior scale of slopes
          x-words:
            medium: Medium
            wide: Wide
            ultrawide: Ultrawide
        random_scale:
          type:
          - number
          - 'null'
          minimum: 1.0e-06
          maximum: 1000000.0
          description: 'The prior scale of random terms. Default: 1.'
          title: Prior scale of random terms
        keep:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 1000
            maxItems: 64
          - type: string
            minLength: 1
            maxLength: 1000
          - type: 'null'
          description: Fixed terms to keep in every model, even H0.
          title: Terms in every model
        intercept:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: A mean, or for `binomial` a probability, to test the intercept against, as a term.
          title: Test the intercept against
      additionalProperties: false
    LinearTest:
      type: object
      description: Linear models with a Cauchy prior on standardised effects, against the null model (`H0`).
      properties:
        prior_odds:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior odds of H1 to H0. Default: 1.'
          title: Prior odds
        scale:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
          - type: 'null'
          description: 'The scale of the prior on standardised effects: a number or a name. Default: `medium`.'
          title: Prior scale
          x-words:
            medium: Medium
            wide: Wide
            ultrawide: Ultrawide
      additionalProperties: false
    LogisticPrior:
      type: object
      description: A logistic distribution.
      properties:
        type:
          type: string
          enum:
          - logistic
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: Cut off below
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: Cut off above
        outside:
          type:
          - boolean
          - 'null'
          description: Whether to keep the part outside `lower` and `upper` instead. It needs both.
          default: false
          title: Keep the outside
        location:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The centre, before any truncation.
          default: 0.0
          title: Location
        scale:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The scale, before any truncation.
          title: Scale
      title: Logistic
      required:
      - type
      - scale
      additionalProperties: false
    LogitLogisticPrior:
      type: object
      description: The log odds of a probability are logistic.
      properties:
        type:
          type: string
          enum:
          - logit_logistic
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: Cut off below
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: Cut off above
        outside:
          type:
          - boolean
          - 'null'
          description: Whether to keep the part outside `lower` and `upper` instead. It needs both.
          default: false
          title: Keep the outside
        center:
          type:
          - number
          - 'null'
          exclusiveMinimum: 0
          exclusiveMaximum: 1
          description: The median, as a probability.
          default: 0.5
          title: Center
        scale:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The scale, in log odds.
          title: Scale
      title: Logistic log odds
      required:
      - type
      - scale
      additionalProperties: false
    LogitNormalPrior:
      type: object
      description: The log odds of a probability are normal.
      properties:
        type:
          type: string
          enum:
          - logit_normal
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: Cut off below
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: Cut off above
        outside:
          type:
          - boolean
          - 'null'
          description: Whether to keep the part outside `lower` and `upper` instead. It needs both.
          default: false
          title: Keep the outside
        center:
          type:
          - number
          - 'null'
          exclusiveMinimum: 0
          exclusiveMaximum: 1
          description: The median, as a probability.
          default: 0.5
          title: Center
        scale:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The scale, in log odds.
          title: Scale
      title: Normal log odds
      required:
      - type
      - scale
      additionalProperties: false
    MannWhitneyData:
      type: object
      description: The ranks of two independent groups. The effect is positive where the first group tends to be
        higher.
      properties:
        type:
          type: string
          enum:
          - mann_whitney
          description: Selects this variant.
        x:
          anyOf:
          - type: array
            items:
              type:
              - number
              - 'null'
              minimum: -1.0e+100
              maximum: 1.0e+100
            minItems: 1
            maxItems: 10000
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: The first group's values. A null is left out.
          title: First variable or group
        y:
          anyOf:
          - type: array
            items:
              type:
              - number
              - 'null'
              minimum: -1.0e+100
              maximum: 1.0e+100
            minItems: 1
            maxItems: 10000
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: The second group's values. A null is left out.
          title: Second variable or group
        counts:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: integer
              minimum: 0
              maximum: 1000000000
            minItems: 2
            maxItems: 101
          minItems: 2
          maxItems: 2
          description: One row for each of the two groups, with its count in each category from the lowest to the
            highest.
          title: Counts
        missing:
          anyOf:
          - type: array
            items:
              type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            maxItems: 100
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: Values in `x` and `y` that mean missing, such as -99.
          title: Values that mean missing
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, how many values were left out as missing.
          readOnly: true
      title: Mann-Whitney test of two groups' ranks
      x-purpose: Compare means
      x-start: summary
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      x-forms:
      - name: raw
        title: Raw data
        required:
        - x
        - y
        optional:
        - missing
        - dropped
      - name: counts
        title: Counts of ordered categories
        required:
        - counts
        optional: []
      required:
      - type
      additionalProperties: false
    MannWhitneyTable:
      type: object
      description: A table of observations and a formula, which are reduced to `mann_whitney` data.
      properties:
        type:
          type: string
          enum:
          - mann_whitney
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The columns to use: `y ~ group`.'
          title: Formula
          x-table: true
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
          x-table: true
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
          x-table: true
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
          x-table: true
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
          x-table: true
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
          x-table: true
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
          x-table: true
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
          x-table: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out as missing or unpaired.
          readOnly: true
          x-table: true
        summary:
          type:
          - object
          - 'null'
          description: In an answer, the statistics that the table was reduced to.
          readOnly: true
          x-table: true
        groups:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            minItems: 1
            maxItems: 100000
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: The levels to compare, as in ["new", "old"]. Of two, the effect is the first less the second.
          title: Groups to compare
          x-table: true
      title: Mann-Whitney test of two groups' ranks, from a table
      x-table: true
      required:
      - type
      - formula
      additionalProperties: false
    ManyOutcomesAnswer:
      type: object
      description: A row for each outcome, `by` group and term, in that order.
      properties:
        rows:
          type: array
          items:
            $ref: '#/components/schemas/TermResult'
          description: The rows.
        failed:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of rows with a `problem`.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
      required:
      - rows
      - failed
    ManyOutcomesRequest:
      type: object
      description: Observations, and a linear model to weigh for each outcome and each group of rows.
      properties:
        hypotheses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hypothesis'
          minItems: 2
          maxItems: 64
          description: The rival hypotheses. Without them, `test` applies.
          title: Hypotheses
        test:
          anyOf:
          - $ref: '#/components/schemas/Test'
          - type: 'null'
          description: Shorthand for the default hypotheses.
          title: Test
        compare:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Sides'
          minItems: 1
          maxItems: 4096
          description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
            has its own.'
          title: Comparisons
        confirm:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 60
            maxItems: 100
          - type: string
            minLength: 1
            maxLength: 60
          - type: 'null'
          description: The codes of doubts that you have checked, so that the request is answered as it is.
          default: []
          title: Doubts that are confirmed
        type:
          type: string
          enum:
          - linear_model
          description: Selects this kind of batch.
          title: Type
          x-words:
            linear_model: Linear model
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: The model. With `outcomes`, nothing stands before its `~`.
          title: Formula
        outcomes:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 100000
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: 'The outcomes'' columns: names, or patterns such as `gene*`.'
          default: []
          title: Outcomes
        by:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 8
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns that split the rows into groups, each weighed alone.
          default: []
          title: Separately for each
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels.
          default: []
          title: Factors
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts.
          default: []
          title: Columns of amounts
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: The columns to stack, where the formula names the outcome.
          title: Repeated measures in columns
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor.'
          title: Levels
        family:
          type:
          - string
          - 'null'
          enum:
          - gaussian
          - binomial
          - poisson
          - negative_binomial
          - ordinal
          - cox
          - null
          description: 'The outcome''s distribution. Default: `binomial` for cbind(), `cox` for Surv(), and otherwise
            `gaussian`. An outcome with two values needs it.'
          title: Kind of outcome
          x-words:
            gaussian: Numbers (normal)
            binomial: Yes or no (logistic)
            poisson: Counts (Poisson)
            negative_binomial: Counts (negative binomial)
            ordinal: Ordered categories
            cox: Time to an event (Cox)
        success:
          type:
          - string
          - number
          - boolean
          - 'null'
          description: 'The outcome that is counted, or the value that means an event. Default: 1, true, yes or
            y.'
          title: Outcome that is counted
        variances:
          type:
          - string
          - 'null'
          enum:
          - equal
          - unequal
          - null
          description: Whether the cells have equal variances. They are assumed equal, unless the data show otherwise.
          title: Variances
          x-words:
            equal: Equal
            unequal: Unequal
        rows:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          description: The observations, as a list of rows or as columns by name.
          title: Rows
      required:
      - type
      - formula
      - rows
      additionalProperties: false
    ManyTestsAnswer:
      type: object
      description: A row for each outcome and `by` group, in that order.
      properties:
        rows:
          type: array
          items:
            $ref: '#/components/schemas/OutcomeResult'
          description: The rows.
        failed:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of rows with a `problem`.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
      required:
      - rows
      - failed
    ManyTestsRequest:
      type: object
      description: Observations, and a test to weigh for each outcome and each group of rows.
      properties:
        hypotheses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hypothesis'
          minItems: 2
          maxItems: 64
          description: The rival hypotheses. Without them, `test` applies.
          title: Hypotheses
        test:
          anyOf:
          - $ref: '#/components/schemas/Test'
          - type: 'null'
          description: Shorthand for the default hypotheses.
          title: Test
        compare:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Sides'
          minItems: 1
          maxItems: 4096
          description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
            has its own.'
          title: Comparisons
        confirm:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 60
            maxItems: 100
          - type: string
            minLength: 1
            maxLength: 60
          - type: 'null'
          description: The codes of doubts that you have checked, so that the request is answered as it is.
          default: []
          title: Doubts that are confirmed
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          title: Factors
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
        groups:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            minItems: 1
            maxItems: 100000
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: The levels to compare, as in ["new", "old"]. Of two, the effect is the first less the second.
          title: Groups to compare
        success:
          type:
          - string
          - number
          - boolean
          - 'null'
          description: 'The outcome that is counted. Default: 1, true, yes or y.'
          title: Outcome that is counted
        measure:
          type:
          - string
          - 'null'
          enum:
          - log_odds_ratio
          - risk_difference
          - null
          description: The effect measure. A `risk_difference` is the treatment's rate minus the control's, from
            -1 to 1.
          title: Measure
          x-words:
            log_odds_ratio: Log odds ratio
            risk_difference: Risk difference
        baseline_mean:
          type:
          - number
          - 'null'
          minimum: -100
          maximum: 100
          description: 'The mean of the normal prior on the arms'' mean log odds, not on a rate. Default: 0.'
          title: 'Baseline prior: mean'
        baseline_sd:
          type:
          - number
          - 'null'
          minimum: 1.0e-06
          maximum: 1000000.0
          description: The standard deviation of the baseline prior. The default is 10, or 1 with a `baseline_mean`.
          title: 'Baseline prior: SD'
        expected:
          type:
          - array
          - 'null'
          items:
            type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          minItems: 2
          maxItems: 1000
          description: 'The proportions under H0, as ratios, percentages or counts. They are taken as exact. Default:
            equal.'
          title: Expected proportions
        concentration:
          type:
          - number
          - 'null'
          minimum: 1
          maximum: 1000000000.0
          description: The shape of the Dirichlet prior on each cell.
          title: Prior concentration
        sampling:
          type:
          - string
          - 'null'
          enum:
          - joint
          - rows
          - columns
          - poisson
          - hypergeometric
          - null
          description: 'What the design fixed: the total (`joint`), the totals of the `rows` or the `columns`, nothing
            (`poisson`), or both margins of a 2×2 table (`hypergeometric`).'
          title: Fixed by the design
          x-words:
            joint: The grand total
            rows: Row totals
            columns: Column totals
            poisson: Nothing
            hypergeometric: Row and column totals
        mu:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: 'The null mean, subtracted from the mean or difference. Default: 0.'
          title: Test value
        variances:
          type:
          - string
          - 'null'
          enum:
          - equal
          - unequal
          - null
          description: Whether two groups have equal variances. They are assumed equal, unless the means or raw
            data show otherwise.
          title: Variances
          x-words:
            equal: Equal
            unequal: Unequal
        type:
          type: string
          enum:
          - t_test
          - mann_whitney
          - signed_rank
          - correlation
          - kendall
          - binomial
          - contingency
          - multinomial
          - proportions
          - two_proportions
          description: The test.
          title: Type
          x-words:
            t_test: T test
            mann_whitney: Mann whitney
            signed_rank: Signed rank
            correlation: Correlation
            kendall: Kendall
            binomial: Yes or no (logistic)
            contingency: Contingency
            multinomial: Multinomial
            proportions: Proportions
            two_proportions: Two proportions
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: The columns to use. With `outcomes`, the outcome is left out of it.
          title: Formula
        outcomes:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 100000
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: 'The outcomes'' columns: names, or patterns such as `gene*`.'
          default: []
          title: Outcomes
        by:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 8
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns that split the rows into groups, each weighed alone.
          default: []
          title: Separately for each
        rows:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          description: The observations, as a list of rows or as columns by name.
          title: Rows
      required:
      - type
      - formula
      - rows
      additionalProperties: false
    MatrixAnswer:
      type: object
      description: A row for each pair of columns and each `by` group, in that order.
      properties:
        rows:
          type: array
          items:
            $ref: '#/components/schemas/PairResult'
          description: The rows.
        failed:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of rows with a `problem`.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
      required:
      - rows
      - failed
    MatrixRequest:
      type: object
      description: Observations, and a correlation to weigh for each pair of columns.
      properties:
        hypotheses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hypothesis'
          minItems: 2
          maxItems: 64
          description: The rival hypotheses. Without them, `test` applies.
          title: Hypotheses
        test:
          anyOf:
          - $ref: '#/components/schemas/Test'
          - type: 'null'
          description: Shorthand for the default hypotheses.
          title: Test
        compare:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Sides'
          minItems: 1
          maxItems: 4096
          description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
            has its own.'
          title: Comparisons
        confirm:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 60
            maxItems: 100
          - type: string
            minLength: 1
            maxLength: 60
          - type: 'null'
          description: The codes of doubts that you have checked, so that the request is answered as it is.
          default: []
          title: Doubts that are confirmed
        type:
          type: string
          enum:
          - correlation
          - kendall
          description: 'The coefficient: Pearson''s r, or Kendall''s τ.'
          title: Type
          x-words:
            correlation: Correlation
            kendall: Kendall
        outcomes:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            minItems: 1
            maxItems: 100000
          - type: string
            minLength: 1
            maxLength: 200
          description: 'The columns to pair: names, or patterns such as `*`.'
          title: Outcomes
        by:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 8
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns that split the rows into groups, each weighed alone.
          default: []
          title: Separately for each
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
        rows:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          description: The observations, as a list of rows or as columns by name.
          title: Rows
      required:
      - type
      - outcomes
      - rows
      additionalProperties: false
    MetaAnalysisData:
      type: object
      description: Estimates of effects that vary around a mean, with a standard deviation called the heterogeneity.
      properties:
        type:
          type: string
          enum:
          - meta_analysis
          description: Selects this variant.
        studies:
          type: array
          items:
            $ref: '#/components/schemas/StudyEstimate'
          minItems: 1
          maxItems: 5000
          description: The studies, each in any of its forms.
          title: Studies
        measure:
          type:
          - string
          - 'null'
          enum:
          - smd
          - mean_difference
          - fisher_z
          - log_odds_ratio
          - log_risk_ratio
          - log_hazard_ratio
          - null
          description: The effect measure, which sets the default priors.
          title: Measure
          x-words:
            smd: Standardised mean difference
            mean_difference: Mean difference
            fisher_z: Correlation (Fisher's z)
            log_odds_ratio: Log odds ratio
            log_risk_ratio: Log risk ratio
            log_hazard_ratio: Log hazard ratio
        moderators:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 6
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Further fields of each study that may explain its effect.
          title: Moderators
        publication_bias:
          type:
          - string
          - 'null'
          enum:
          - positive
          - negative
          - null
          description: The sign of the estimates that journals favor. With it, the answer allows for publication
            bias.
          title: Publication bias
          x-words:
            positive: Favors positive results
            negative: Favors negative results
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 6
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Moderators whose values are levels. An answer lists them all.
          title: Factors
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 6
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Moderators whose values are amounts. An answer lists them all.
          title: Columns of amounts
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 6
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor.'
          title: Levels
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of studies left out because nobody had the event, or everybody did.
          readOnly: true
      title: Meta-analysis
      x-purpose: Combine studies
      x-start: summary
      x-test: '#/components/schemas/MetaTest'
      x-test-fields-beside-hypotheses:
      - unit
      - moderator_scale
      x-hypothesis: '#/components/schemas/MetaHypothesis'
      required:
      - type
      - studies
      additionalProperties: false
    MetaHypothesis:
      type: object
      description: A hypothesis about the mean effect in a meta-analysis, and about the heterogeneity of the true
        effects.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: A name that no other hypothesis has.
          title: Name
        prior_weight:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The hypothesis's relative prior probability. Weights are normalised.
          default: 1.0
          title: Prior weight
        prior:
          $ref: '#/components/schemas/Prior'
          description: The prior distribution of the parameter under this hypothesis.
          title: Prior
        heterogeneity:
          anyOf:
          - $ref: '#/components/schemas/Prior'
          - type: 'null'
          description: A prior on the standard deviation of the true effects. Required, if only a point at 0.
          title: Prior on heterogeneity τ
      required:
      - name
      - prior
      additionalProperties: false
    MetaTest:
      type: object
      description: No mean effect (`H0`) against some (`H1`), each with and without heterogeneity.
      properties:
        prior_odds:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior odds of H1 to H0. Default: 1.'
          title: Prior odds
        alternative:
          type:
          - string
          - 'null'
          enum:
          - two-sided
          - greater
          - less
          - two.sided
          - null
          description: 'The side of the null value on which H1 lies. Default: `two-sided`.'
          title: Direction
          x-words:
            two-sided: Two-sided
            greater: Greater than the null
            less: Less than the null
        null_value:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: 'The value under H0. Default: 0, or 0.5 for `binomial`.'
          title: Null value
        scale:
          anyOf:
          - type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
          - type: 'null'
          description: 'The scale of the default prior: a number (1e-6 to 1e6, unless in raw units) or a name. Default:
            `medium`.'
          title: Prior scale
          x-words:
            medium: Medium
            wide: Wide
            ultrawide: Ultrawide
        prior:
          anyOf:
          - $ref: '#/components/schemas/Prior'
          - type: 'null'
          description: The prior under H1, in place of the default one.
          title: Prior
        null_interval:
          type:
          - array
          - 'null'
          prefixItems:
          - anyOf:
            - type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            - type: string
              enum:
              - -Inf
            - type: 'null'
          - anyOf:
            - type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            - type: string
              enum:
              - Inf
            - type: 'null'
          minItems: 2
          maxItems: 2
          description: An interval around the null value. H0 is the prior inside it, and H1 is the prior outside
            it.
          title: Null interval
        units:
          type:
          - string
          - 'null'
          enum:
          - sd
          - raw
          - log
          - null
          description: 'What `null_value` and `null_interval` are measured in: `sd` or `raw` for a t test from means
            or raw data, and `log` or `raw` for a ratio.'
          title: Units of the null
          x-words:
            sd: Standard deviations
            raw: The data's own units
            log: Log of the ratio
        unit:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'For `mean_difference`, the outcome''s standard deviation, which scales the default priors.
            Default: the pooled one of all studies.'
          title: Unit
        moderator_scale:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior sd of the difference between two levels of a moderator. A covariate''s slope,
            for one of its standard deviations, has half of it. Default: half the measure''s unit.'
          title: Prior scale of moderators
      additionalProperties: false
    MixtureComponent:
      type: object
      description: One component of a mixture.
      properties:
        weight:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The component's weight, after its truncation. Weights are normalised.
          title: Weight
        prior:
          $ref: '#/components/schemas/SimplePrior'
          description: The component's prior, which cannot itself be a mixture.
          title: Prior
      required:
      - weight
      - prior
      additionalProperties: false
    MixturePrior:
      type: object
      description: A weighted mixture of priors, such as a spike and a slab.
      properties:
        type:
          type: string
          enum:
          - mixture
          description: Selects this variant.
        components:
          type: array
          items:
            $ref: '#/components/schemas/MixtureComponent'
          minItems: 2
          maxItems: 32
          description: The weighted priors to mix.
          title: Components
      title: Mixture
      required:
      - type
      - components
      additionalProperties: false
    MultinomialData:
      type: object
      description: Counts in categories. H0 is the expected proportions, and H1 a Dirichlet prior.
      properties:
        type:
          type: string
          enum:
          - multinomial
          description: Selects this variant.
        counts:
          type: array
          items:
            type: integer
            minimum: 0
            maximum: 1000000000
          minItems: 2
          maxItems: 1000
          description: The count in each category, without their total.
          title: Counts
        labels:
          type:
          - array
          - 'null'
          items:
            type:
            - string
            - number
            - boolean
          minItems: 2
          maxItems: 1000
          description: The names of the categories.
          title: Labels
        expected:
          type:
          - array
          - 'null'
          items:
            type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          minItems: 2
          maxItems: 1000
          description: 'The proportions under H0, as ratios, percentages or counts. They are taken as exact. Default:
            equal.'
          title: Expected proportions
        concentration:
          type:
          - number
          - 'null'
          minimum: 0.05
          maximum: 1000000000.0
          description: The shape of the Dirichlet prior on each category.
          default: 1.0
          title: Prior concentration
      title: Counts in categories
      x-purpose: Counts and rates
      x-start: summary
      x-test: '#/components/schemas/CategoriesTest'
      x-test-fields-beside-hypotheses: []
      x-additive:
      - counts
      x-hypothesis: '#/components/schemas/CategoriesHypothesis'
      required:
      - type
      - counts
      additionalProperties: false
    MultinomialTable:
      type: object
      description: A table of observations and a formula, which are reduced to `multinomial` data.
      properties:
        type:
          type: string
          enum:
          - multinomial
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The columns to use: `~ x`, or `count ~ x`.'
          title: Formula
          x-table: true
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
          x-table: true
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
          x-table: true
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
          x-table: true
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
          x-table: true
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
          x-table: true
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
          x-table: true
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
          x-table: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out as missing or unpaired.
          readOnly: true
          x-table: true
        summary:
          type:
          - object
          - 'null'
          description: In an answer, the statistics that the table was reduced to.
          readOnly: true
          x-table: true
        expected:
          type:
          - array
          - 'null'
          items:
            type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          minItems: 2
          maxItems: 1000
          description: 'The proportions under H0, as ratios, percentages or counts. They are taken as exact. Default:
            equal.'
          title: Expected proportions
        concentration:
          type:
          - number
          - 'null'
          minimum: 0.05
          maximum: 1000000000.0
          description: The shape of the Dirichlet prior on each category.
          default: 1.0
          title: Prior concentration
      title: Counts in categories, from a table
      x-table: true
      required:
      - type
      - formula
      additionalProperties: false
    NormalPrior:
      type: object
      description: A normal distribution.
      properties:
        type:
          type: string
          enum:
          - normal
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: Cut off below
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: Cut off above
        outside:
          type:
          - boolean
          - 'null'
          description: Whether to keep the part outside `lower` and `upper` instead. It needs both.
          default: false
          title: Keep the outside
        mean:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The mean, before any truncation.
          default: 0.0
          title: Mean
        sd:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The standard deviation, before any truncation.
          title: SD
      title: Normal
      required:
      - type
      - sd
      additionalProperties: false
    ObservedOutcome:
      type: object
      description: The predictions for the outcome that was seen.
      properties:
        outcome:
          type: number
          description: The outcome.
        values:
          type: array
          items:
            type:
            - number
            - 'null'
          description: Its probability or density under each hypothesis.
        log_bayes_factor:
          type:
          - number
          - 'null'
          description: The log Bayes factor that it gives.
      required:
      - outcome
      - values
      - log_bayes_factor
    OfferedCure:
      type: object
      description: One way to mend a fault. Apply all the parts that it has, and send the request again.
      properties:
        label:
          type: string
          description: The words for a button.
        patch:
          type: object
          additionalProperties: true
          description: A JSON merge patch (RFC 7386) on the request.
        rows:
          type: array
          items:
            type: integer
            minimum: 0
            maximum: 1000000000
          description: The rows to leave out of the `table` or the `studies`, counted from 0.
        query:
          type: object
          additionalProperties:
            type:
            - string
            - 'null'
          description: Where the body is a file, the options to set in the query. Null removes one.
      required:
      - label
    OneWayAnovaData:
      type: object
      description: The F of a one-way ANOVA with equal groups of separate subjects.
      properties:
        type:
          type: string
          enum:
          - one_way_anova
          description: Selects this variant.
        f:
          type: number
          minimum: 0
          maximum: 1000000000000.0
          description: The F statistic.
          title: F statistic
        groups:
          type:
          - integer
          - 'null'
          minimum: 2
          maximum: 1000000000
          description: The number of groups.
          title: Groups to compare
        n_per_group:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The size of each group.
          title: Size of each group
        df1:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The degrees of freedom between groups.
          title: Effect df
        df2:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The residual degrees of freedom.
          title: Error df
      title: One-way ANOVA from its F
      x-purpose: Compare means
      x-start: summary
      x-test: '#/components/schemas/LinearTest'
      x-test-fields-beside-hypotheses:
      - scale
      x-forms:
      - name: sizes
        title: An F with group sizes
        required:
        - groups
        - n_per_group
        optional: []
      - name: df
        title: An F with degrees of freedom
        required:
        - df1
        - df2
        optional: []
      required:
      - type
      - f
      additionalProperties: false
    OutcomeResult:
      type: object
      description: One outcome's test. The row also has its level of each `by` column.
      properties:
        bayes_factor:
          type:
          - number
          - 'null'
          description: The Bayes factor. Null where it is infinite or too large.
        log_bayes_factor:
          type:
          - number
          - 'null'
          description: Its natural log. Null where a hypothesis is ruled out.
        posterior_probability:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1
          description: The numerator's probability after the data.
        favors:
          type:
          - string
          - 'null'
          description: The hypothesis that predicted the row better. Null at a tie.
        strength:
          type:
          - string
          - 'null'
          enum:
          - bare_mention
          - substantial
          - strong
          - decisive
          - null
          description: Kass and Raftery's label.
        numerical_error:
          type:
          - number
          - 'null'
          description: A cautious estimate of the log's absolute error.
        problem:
          type:
          - string
          - 'null'
          description: 'Why the row has no result: the column, and the cure.'
        read_as:
          type:
          - string
          - 'null'
          description: How the row was understood, as in `t_test, two_groups, 20 and 20`.
        problem_code:
          type:
          - string
          - 'null'
          description: A stable name for the kind of `problem`. A doubt's code can be listed in `confirm`.
        outcome:
          type: string
          description: The outcome's column, or the formula's first.
        mean1:
          type:
          - number
          - 'null'
          description: In a t test, the first group's mean, or the mean difference.
        sd1:
          type:
          - number
          - 'null'
          description: Its standard deviation.
        mean2:
          type:
          - number
          - 'null'
          description: In a t test of two groups, the second group's mean.
        sd2:
          type:
          - number
          - 'null'
          description: Its standard deviation.
        r:
          type:
          - number
          - 'null'
          minimum: -1
          maximum: 1
          description: Pearson's r, for the type `correlation`.
        tau:
          type:
          - number
          - 'null'
          minimum: -1
          maximum: 1
          description: Kendall's τ-b, for the type `kendall`.
      required:
      - bayes_factor
      - log_bayes_factor
      - posterior_probability
      - favors
      - strength
      - numerical_error
      - problem
      - read_as
      - problem_code
      - outcome
      additionalProperties: true
    Pair:
      type: object
      description: Two hypotheses that were compared. A set is named by its members' names, joined with ` or `.
      properties:
        numerator:
          type: string
          description: The name of the hypothesis that a Bayes factor above 1 favors.
        denominator:
          type: string
          description: The name of the hypothesis that a Bayes factor below 1 favors.
      required:
      - numerator
      - denominator
    PairResult:
      type: object
      description: The correlation of two columns. The row also has its level of each `by` column.
      properties:
        bayes_factor:
          type:
          - number
          - 'null'
          description: The Bayes factor. Null where it is infinite or too large.
        log_bayes_factor:
          type:
          - number
          - 'null'
          description: Its natural log. Null where a hypothesis is ruled out.
        posterior_probability:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1
          description: The numerator's probability after the data.
        favors:
          type:
          - string
          - 'null'
          description: The hypothesis that predicted the row better. Null at a tie.
        strength:
          type:
          - string
          - 'null'
          enum:
          - bare_mention
          - substantial
          - strong
          - decisive
          - null
          description: Kass and Raftery's label.
        numerical_error:
          type:
          - number
          - 'null'
          description: A cautious estimate of the log's absolute error.
        problem:
          type:
          - string
          - 'null'
          description: 'Why the row has no result: the column, and the cure.'
        read_as:
          type:
          - string
          - 'null'
          description: How the row was understood, as in `t_test, two_groups, 20 and 20`.
        problem_code:
          type:
          - string
          - 'null'
          description: A stable name for the kind of `problem`. A doubt's code can be listed in `confirm`.
        x:
          type: string
          description: The first column.
        y:
          type: string
          description: The second column.
        n:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of rows that have both values.
        r:
          type:
          - number
          - 'null'
          minimum: -1
          maximum: 1
          description: Pearson's r, for the type `correlation`.
        tau:
          type:
          - number
          - 'null'
          minimum: -1
          maximum: 1
          description: Kendall's τ-b, for the type `kendall`.
      required:
      - bayes_factor
      - log_bayes_factor
      - posterior_probability
      - favors
      - strength
      - numerical_error
      - problem
      - read_as
      - problem_code
      - x
      - y
      - n
      additionalProperties: true
    ParameterTest:
      type: object
      description: A null value or interval (`H0`) against a prior beyond it (`H1`).
      properties:
        prior_odds:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior odds of H1 to H0. Default: 1.'
          title: Prior odds
        alternative:
          type:
          - string
          - 'null'
          enum:
          - two-sided
          - greater
          - less
          - two.sided
          - null
          description: 'The side of the null value on which H1 lies. Default: `two-sided`.'
          title: Direction
          x-words:
            two-sided: Two-sided
            greater: Greater than the null
            less: Less than the null
        null_value:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: 'The value under H0. Default: 0, or 0.5 for `binomial`.'
          title: Null value
        scale:
          anyOf:
          - type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
          - type: 'null'
          description: 'The scale of the default prior: a number (1e-6 to 1e6, unless in raw units) or a name. Default:
            `medium`.'
          title: Prior scale
          x-words:
            medium: Medium
            wide: Wide
            ultrawide: Ultrawide
        prior:
          anyOf:
          - $ref: '#/components/schemas/Prior'
          - type: 'null'
          description: The prior under H1, in place of the default one.
          title: Prior under H1
        null_interval:
          type:
          - array
          - 'null'
          prefixItems:
          - anyOf:
            - type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            - type: string
              enum:
              - -Inf
            - type: 'null'
          - anyOf:
            - type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            - type: string
              enum:
              - Inf
            - type: 'null'
          minItems: 2
          maxItems: 2
          description: An interval around the null value. H0 is the prior inside it, and H1 is the prior outside
            it.
          title: Null interval
        units:
          type:
          - string
          - 'null'
          enum:
          - sd
          - raw
          - log
          - null
          description: 'What `null_value` and `null_interval` are measured in: `sd` or `raw` for a t test from means
            or raw data, and `log` or `raw` for a ratio.'
          title: Units of the null
          x-words:
            sd: Standard deviations
            raw: The data's own units
            log: Log of the ratio
      additionalProperties: false
    PointMass:
      type: object
      description: A parameter value with positive probability under a hypothesis.
      properties:
        value:
          type: number
          description: The value of the parameter.
        prior_probability:
          type: number
          minimum: 0
          maximum: 1
          description: The value's prior probability, after any `given` data.
        posterior_probability:
          type: number
          minimum: 0
          maximum: 1
          description: The value's posterior probability.
      required:
      - value
      - prior_probability
      - posterior_probability
    PointPrior:
      type: object
      description: The parameter has exactly this value.
      properties:
        type:
          type: string
          enum:
          - point
          description: Selects this variant.
        value:
          type: number
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The value of the parameter. It may be an end of the parameter's range.
          title: Value
      title: One exact value
      required:
      - type
      - value
      additionalProperties: false
    PoissonData:
      type: object
      description: Events counted over a known exposure, such as a time or an area.
      properties:
        type:
          type: string
          enum:
          - poisson
          description: Selects this variant.
        events:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of events.
          title: Events
        exposure:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The exposure, such as a time. The rate is in events per unit of it.
          default: 1.0
          title: Exposure
      title: One rate of events
      x-purpose: Counts and rates
      x-start: summary
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-additive:
      - events
      - exposure
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      required:
      - type
      - events
      additionalProperties: false
    PoissonStudy:
      type: object
      description: Events will be counted over a fixed exposure.
      properties:
        type:
          type: string
          enum:
          - poisson
          description: Selects this variant.
        exposure:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The exposure.
          default: 1.0
          title: Exposure
      x-outcome: events
      x-sizes:
      - exposure
      required:
      - type
      additionalProperties: false
    PooledData:
      type: object
      description: Independent studies of one type that share one value of its parameter.
      properties:
        type:
          type: string
          enum:
          - pooled
          description: Selects this variant.
        studies:
          type: array
          items:
            $ref: '#/components/schemas/SingleStudy'
          minItems: 1
          maxItems: 1000
          description: The studies, each with its type.
          title: Studies
      title: Studies that share one effect
      x-purpose: Combine studies
      x-start: summary
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      required:
      - type
      - studies
      additionalProperties: false
    Posterior:
      type: object
      description: The posterior under one hypothesis. If the data rule the hypothesis out, the summaries are null.
      properties:
        mean:
          type:
          - number
          - 'null'
          description: The posterior mean. Null where the tails are too heavy for one.
        sd:
          type:
          - number
          - 'null'
          description: The posterior standard deviation. Null where the tails are too heavy for one.
        median:
          type:
          - number
          - 'null'
          description: The posterior median.
        interval:
          type: array
          items:
            type:
            - number
            - 'null'
          minItems: 2
          maxItems: 2
          description: The equal-tailed credible interval.
        name:
          type: string
          description: The name of the hypothesis.
        probability:
          type: number
          minimum: 0
          maximum: 1
          description: The hypothesis's posterior probability, and its weight in `averaged`.
        support_intervals:
          type: array
          items:
            type: array
            items:
              type:
              - number
              - 'null'
            minItems: 2
            maxItems: 2
          description: The ranges of values whose evidence ratio exceeds 1. Null marks an open end.
        at:
          type: array
          items:
            $ref: '#/components/schemas/EvidenceRatio'
          description: The evidence ratio at the values asked for.
        curve:
          $ref: '#/components/schemas/PosteriorCurve'
          description: The prior and posterior densities.
        prior_curve:
          $ref: '#/components/schemas/PriorCurve'
          description: The prior, over its own range.
        point_masses:
          type: array
          items:
            $ref: '#/components/schemas/PointMass'
          description: The point masses.
        heterogeneity:
          $ref: '#/components/schemas/PosteriorSummary'
          description: In a meta-analysis, τ's posterior.
      required:
      - mean
      - sd
      - median
      - interval
      - name
      - probability
      - support_intervals
      - at
      - curve
      - prior_curve
      - point_masses
    PosteriorAnswer:
      type: object
      description: The posterior under each hypothesis, and averaged over them.
      properties:
        summary:
          type: string
          description: The main result, as a sentence.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
        hypotheses:
          type: array
          items:
            $ref: '#/components/schemas/ResolvedHypothesis'
          description: The hypotheses, in order.
        version:
          type: string
          description: The version of the service.
        parameter:
          type: string
          description: The name of the parameter that the priors describe.
        level:
          type: number
          description: The probability within each credible interval.
        posteriors:
          type: array
          items:
            $ref: '#/components/schemas/Posterior'
          description: The posterior under each hypothesis.
        averaged:
          $ref: '#/components/schemas/PosteriorSummary'
          description: The model-averaged posterior.
        heterogeneity:
          $ref: '#/components/schemas/Heterogeneity'
          description: In a meta-analysis, the posterior of τ.
        studies:
          type: array
          items:
            $ref: '#/components/schemas/StudyInterval'
          description: The meta-analysis's studies.
        measure:
          type: string
          description: The effect measure of the studies, where the data name it.
        effect:
          $ref: '#/components/schemas/Estimate'
          description: In a meta-analysis, the mean effect, averaged over the models that have one.
        condition:
          type: string
          description: What `effect` and `prediction` assume, in words, such as `given a positive effect`.
        moderators:
          type: array
          items:
            $ref: '#/components/schemas/EffectEstimate'
          description: Each moderator's effects, averaged over the models that have it.
        prediction:
          $ref: '#/components/schemas/PredictionInterval'
          description: In a meta-analysis, the true effect to expect in a new study.
        publication_bias:
          type: string
          description: The side that journals favor, where the answer is adjusted for publication bias.
      required:
      - summary
      - hypotheses
      - version
      - parameter
      - level
      - posteriors
      - averaged
    PosteriorCurve:
      type: object
      description: The continuous part of a hypothesis, on a grid that is densest where the posterior is. Empty
        for points.
      properties:
        x:
          type: array
          items:
            type: number
          description: Values of the parameter, in order.
        prior:
          type: array
          items:
            type:
            - number
            - 'null'
          description: The prior density, after updating on any `given` data.
        posterior:
          type: array
          items:
            type:
            - number
            - 'null'
          description: The posterior density.
        evidence_ratio:
          type: array
          items:
            type:
            - number
            - 'null'
          description: The evidence ratio. Null where it is too large.
        log_evidence_ratio:
          type: array
          items:
            type:
            - number
            - 'null'
          description: The natural log of the evidence ratio.
      required:
      - x
      - prior
      - posterior
      - evidence_ratio
      - log_evidence_ratio
    PosteriorRequest:
      type: object
      description: A request for the posterior of one parameter, of an experiment's arms, or of a linear model's
        effects.
      properties:
        hypotheses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hypothesis'
          minItems: 2
          maxItems: 64
          description: The rival hypotheses. Without them, `test` applies.
          title: Hypotheses
        test:
          anyOf:
          - $ref: '#/components/schemas/Test'
          - type: 'null'
          description: Shorthand for the default hypotheses.
          title: Test
        compare:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Sides'
          minItems: 1
          maxItems: 4096
          description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
            has its own.'
          title: Comparisons
        confirm:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 60
            maxItems: 100
          - type: string
            minLength: 1
            maxLength: 60
          - type: 'null'
          description: The codes of doubts that you have checked, so that the request is answered as it is.
          default: []
          title: Doubts that are confirmed
        data:
          $ref: '#/components/schemas/EstimableData'
          description: What was observed.
          title: Data
        given:
          anyOf:
          - $ref: '#/components/schemas/EarlierData'
          - type: 'null'
          description: Earlier, independent data of the same type. They update the priors first, which gives the
            replication Bayes factor. `prior_weight` is then the weight after the earlier data.
          title: Earlier data
        level:
          type:
          - number
          - 'null'
          minimum: 0.01
          maximum: 0.999999
          description: The probability within each credible interval.
          default: 0.95
          title: Credible level
        at:
          anyOf:
          - type: array
            items:
              type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            maxItems: 1000
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: Parameter values at which to give the evidence ratio.
          default: []
          title: Values to weigh
        points:
          type:
          - integer
          - 'null'
          minimum: 2
          maximum: 2001
          description: The number of points in each curve.
          default: 201
          title: Points
        terms:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 1000
            minItems: 1
            maxItems: 64
          - type: string
            minLength: 1
            maxLength: 1000
          - type: 'null'
          description: 'For a linear model, the fixed terms to fit. Default: all.'
          title: Terms
        contrasts:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Contrast'
          maxItems: 1000
          description: 'For a linear model, the contrasts to estimate. Default: every pair of each factor''s levels.'
          title: Contrasts
      required:
      - data
      additionalProperties: false
    PosteriorSummary:
      type: object
      description: Summary statistics of a posterior distribution.
      properties:
        mean:
          type:
          - number
          - 'null'
          description: The posterior mean. Null where the tails are too heavy for one.
        sd:
          type:
          - number
          - 'null'
          description: The posterior standard deviation. Null where the tails are too heavy for one.
        median:
          type:
          - number
          - 'null'
          description: The posterior median.
        interval:
          type: array
          items:
            type:
            - number
            - 'null'
          minItems: 2
          maxItems: 2
          description: The equal-tailed credible interval.
      required:
      - mean
      - sd
      - median
      - interval
    Prediction:
      type: object
      description: What one hypothesis predicts.
      properties:
        name:
          type: string
          description: The hypothesis.
        values:
          type: array
          items:
            type:
            - number
            - 'null'
          description: The probability or the density of each outcome.
      required:
      - name
      - values
    PredictionInterval:
      type: object
      description: The true effect in a new study, from a new cluster and at the mean of any moderators, if there
        is an effect.
      properties:
        median:
          type:
          - number
          - 'null'
          description: The median of the predictive distribution.
        interval:
          type: array
          items:
            type:
            - number
            - 'null'
          minItems: 2
          maxItems: 2
          description: The equal-tailed prediction interval.
        ratio:
          $ref: '#/components/schemas/Ratio'
          description: Its exponential, where the measure is the log of a ratio.
      required:
      - median
      - interval
    Predictions:
      type: object
      description: What each hypothesis predicts, and the evidence that each outcome would give.
      properties:
        statistic:
          type: string
          description: What the outcomes are.
        kind:
          type: string
          enum:
          - probability
          - density
          description: What the predictions are.
        outcomes:
          type: array
          items:
            type: number
          description: The outcomes.
        hypotheses:
          type: array
          items:
            $ref: '#/components/schemas/Prediction'
          description: The predictions.
        log_bayes_factors:
          type: array
          items:
            type:
            - number
            - 'null'
          description: For each outcome. Null where it would rule out either hypothesis.
        observed:
          $ref: '#/components/schemas/ObservedOutcome'
          description: The outcome that was seen.
      required:
      - statistic
      - kind
      - outcomes
      - hypotheses
      - log_bayes_factors
    PredictionsAnswer:
      type: object
      description: The predictions of each hypothesis.
      properties:
        summary:
          type: string
          description: The main result, as a sentence.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
        hypotheses:
          type: array
          items:
            $ref: '#/components/schemas/ResolvedHypothesis'
          description: The hypotheses, in order.
        version:
          type: string
          description: The version of the service.
        comparison:
          $ref: '#/components/schemas/Pair'
          description: The two hypotheses whose Bayes factor is reported.
        predictions:
          $ref: '#/components/schemas/Predictions'
          description: The predictions.
      required:
      - summary
      - hypotheses
      - version
      - comparison
      - predictions
    PredictionsRequest:
      type: object
      description: A study, and the hypotheses that predict its outcome.
      properties:
        hypotheses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hypothesis'
          minItems: 2
          maxItems: 64
          description: The rival hypotheses. Without them, `test` applies.
          title: Hypotheses
        test:
          anyOf:
          - $ref: '#/components/schemas/Test'
          - type: 'null'
          description: Shorthand for the default hypotheses.
          title: Test
        compare:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Sides'
          minItems: 1
          maxItems: 4096
          description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
            has its own.'
          title: Comparisons
        confirm:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 60
            maxItems: 100
          - type: string
            minLength: 1
            maxLength: 60
          - type: 'null'
          description: The codes of doubts that you have checked, so that the request is answered as it is.
          default: []
          title: Doubts that are confirmed
        study:
          $ref: '#/components/schemas/Study'
          description: The study.
          title: Study
        outcomes:
          anyOf:
          - type: array
            items:
              type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            minItems: 1
            maxItems: 10001
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: 'The outcomes to predict. Default: all, or a grid that covers them.'
          title: Outcomes
        observed:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The outcome that was seen, to be marked.
          title: Observed outcome
        statistic:
          type:
          - string
          - 'null'
          enum:
          - t
          - d
          - null
          description: 'For a t test, what the outcomes are. Default: `t`.'
          title: Statistic
          x-words:
            t: t statistic
            d: Cohen's d
      required:
      - study
      additionalProperties: false
    PreviewRow:
      type: object
      description: A row of a batch.
      properties:
        line:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: Its line in the file, or row in the sheet or the answer, from 1.
        cells:
          type: array
          items:
            type:
            - string
            - 'null'
          description: Its cells as they are written.
        log_bayes_factor:
          type:
          - number
          - 'null'
          description: Null for a bad row, or where a hypothesis is ruled out.
        bayes_factor_text:
          type:
          - string
          - 'null'
          description: The Bayes factor in print, however large or small.
        favors:
          type:
          - string
          - 'null'
          description: The hypothesis that predicted the row better. Null at a tie.
        strength:
          type:
          - string
          - 'null'
          enum:
          - bare_mention
          - substantial
          - strong
          - decisive
          - null
          description: Kass and Raftery's label.
        read_as:
          type:
          - string
          - 'null'
          description: How the row was understood.
        problem:
          type:
          - string
          - 'null'
          description: Why the row has no result.
        problem_code:
          type:
          - string
          - 'null'
          description: A stable name for the kind of `problem`. A doubt's code can be listed in `confirm`.
        errors:
          type: array
          items:
            $ref: '#/components/schemas/FieldProblem'
          description: Those of its faults that have a `question`. A cure holds for every row.
      required:
      - line
      - cells
      - log_bayes_factor
      - bayes_factor_text
      - favors
      - strength
      - read_as
      - problem
      - problem_code
    Prior:
      description: A distribution of the parameter. It is truncated to its own bounds and to the parameter's range,
        and then renormalised. For a standardised parameter, locations and bounds are at most 1e6 in size, scales
        run from 1e-6 to 1e6, and a rate from 1e-6 to 1e15. A location or bound is 0 or at least 1e-150 in size.
      oneOf:
      - $ref: '#/components/schemas/PointPrior'
      - $ref: '#/components/schemas/UniformPrior'
      - $ref: '#/components/schemas/NormalPrior'
      - $ref: '#/components/schemas/CauchyPrior'
      - $ref: '#/components/schemas/LogisticPrior'
      - $ref: '#/components/schemas/StudentTPrior'
      - $ref: '#/components/schemas/BetaPrior'
      - $ref: '#/components/schemas/CosinePrior'
      - $ref: '#/components/schemas/GammaPrior'
      - $ref: '#/components/schemas/InverseGammaPrior'
      - $ref: '#/components/schemas/LogitNormalPrior'
      - $ref: '#/components/schemas/LogitLogisticPrior'
      - $ref: '#/components/schemas/MixturePrior'
      x-variants:
        point: '#/components/schemas/PointPrior'
        uniform: '#/components/schemas/UniformPrior'
        normal: '#/components/schemas/NormalPrior'
        cauchy: '#/components/schemas/CauchyPrior'
        logistic: '#/components/schemas/LogisticPrior'
        student_t: '#/components/schemas/StudentTPrior'
        beta: '#/components/schemas/BetaPrior'
        cosine: '#/components/schemas/CosinePrior'
        gamma: '#/components/schemas/GammaPrior'
        inverse_gamma: '#/components/schemas/InverseGammaPrior'
        logit_normal: '#/components/schemas/LogitNormalPrior'
        logit_logistic: '#/components/schemas/LogitLogisticPrior'
        mixture: '#/components/schemas/MixturePrior'
      discriminator:
        propertyName: type
        mapping:
          point: '#/components/schemas/PointPrior'
          uniform: '#/components/schemas/UniformPrior'
          normal: '#/components/schemas/NormalPrior'
          cauchy: '#/components/schemas/CauchyPrior'
          logistic: '#/components/schemas/LogisticPrior'
          student_t: '#/components/schemas/StudentTPrior'
          beta: '#/components/schemas/BetaPrior'
          cosine: '#/components/schemas/CosinePrior'
          gamma: '#/components/schemas/GammaPrior'
          inverse_gamma: '#/components/schemas/InverseGammaPrior'
          logit_normal: '#/components/schemas/LogitNormalPrior'
          logit_logistic: '#/components/schemas/LogitLogisticPrior'
          mixture: '#/components/schemas/MixturePrior'
    PriorCurve:
      type: object
      description: The continuous part of a hypothesis before the data, on a grid that covers the bulk of it. Empty
        for points.
      properties:
        x:
          type: array
          items:
            type: number
          description: Values of the parameter, in order.
        density:
          type: array
          items:
            type:
            - number
            - 'null'
          description: The prior density, after updating on any `given` data.
      required:
      - x
      - density
    PriorHypothesis:
      type: object
      description: A hypothesis about one parameter.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: A name that no other hypothesis has.
          title: Name
        prior_weight:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The hypothesis's relative prior probability. Weights are normalised.
          default: 1.0
          title: Prior weight
        prior:
          $ref: '#/components/schemas/Prior'
          description: The prior distribution of the parameter under this hypothesis.
          title: Prior
      required:
      - name
      - prior
      additionalProperties: false
    Problem:
      type: object
      description: Why a request was not answered.
      properties:
        type:
          type: string
          description: A stable URI for this kind of problem.
        title:
          type: string
          description: A stable name for this kind of problem.
        status:
          type: integer
          minimum: 400
          maximum: 599
          description: The HTTP status.
        detail:
          type: string
          description: What went wrong this time.
        errors:
          type: array
          items:
            $ref: '#/components/schemas/FieldProblem'
          description: With 422, every fault found.
      required:
      - type
      - title
      - status
      - detail
    ProportionsData:
      type: object
      description: An A/B/n test. H0 is one rate for all arms. In H1 their log odds spread around a baseline.
      properties:
        type:
          type: string
          enum:
          - proportions
          description: Selects this variant.
        arms:
          type: array
          items:
            $ref: '#/components/schemas/ArmCounts'
          minItems: 2
          maxItems: 32
          description: The arms. Lifts are relative to the first.
          title: Arms
        baseline_mean:
          type:
          - number
          - 'null'
          minimum: -100
          maximum: 100
          description: 'The mean of the normal prior on the arms'' mean log odds, not on a rate. Default: 0.'
          title: 'Baseline prior: mean'
        baseline_sd:
          type:
          - number
          - 'null'
          minimum: 1.0e-06
          maximum: 1000000.0
          description: The standard deviation of the baseline prior. The default is 10, or 1 with a `baseline_mean`.
          title: 'Baseline prior: SD'
      title: Several proportions (A/B/n test)
      x-purpose: Counts and rates
      x-start: summary
      x-test: '#/components/schemas/ArmsTest'
      x-test-fields-beside-hypotheses: []
      x-additive:
      - arms
      required:
      - type
      - arms
      additionalProperties: false
    ProportionsTable:
      type: object
      description: A table of observations and a formula, which are reduced to `proportions` data.
      properties:
        type:
          type: string
          enum:
          - proportions
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The columns to use: `bought ~ arm`, or `cbind(yes, no) ~ arm`.'
          title: Formula
          x-table: true
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
          x-table: true
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
          x-table: true
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
          x-table: true
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
          x-table: true
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
          x-table: true
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
          x-table: true
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
          x-table: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out as missing or unpaired.
          readOnly: true
          x-table: true
        summary:
          type:
          - object
          - 'null'
          description: In an answer, the statistics that the table was reduced to.
          readOnly: true
          x-table: true
        groups:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            minItems: 1
            maxItems: 100000
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: The levels to compare, as in ["new", "old"]. Of two, the effect is the first less the second.
          title: Groups to compare
          x-table: true
        success:
          type:
          - string
          - number
          - boolean
          - 'null'
          description: 'The outcome that is counted. Default: 1, true, yes or y.'
          title: Outcome that is counted
          x-table: true
        baseline_mean:
          type:
          - number
          - 'null'
          minimum: -100
          maximum: 100
          description: 'The mean of the normal prior on the arms'' mean log odds, not on a rate. Default: 0.'
          title: 'Baseline prior: mean'
        baseline_sd:
          type:
          - number
          - 'null'
          minimum: 1.0e-06
          maximum: 1000000.0
          description: The standard deviation of the baseline prior. The default is 10, or 1 with a `baseline_mean`.
          title: 'Baseline prior: SD'
      title: Several proportions (A/B/n test), from a table
      x-table: true
      required:
      - type
      - formula
      additionalProperties: false
    Quantiles:
      type: object
      description: The median and credible interval of a posterior distribution.
      properties:
        median:
          type:
          - number
          - 'null'
          description: The posterior median.
        interval:
          type: array
          items:
            type:
            - number
            - 'null'
          minItems: 2
          maxItems: 2
          description: The equal-tailed credible interval.
      required:
      - median
      - interval
    Ratio:
      type: object
      description: The exponential of an estimate on a log scale, such as an odds ratio, a rate ratio or a hazard
        ratio.
      properties:
        median:
          type:
          - number
          - 'null'
          description: The posterior median. Null where it overflows.
        interval:
          type: array
          items:
            type:
            - number
            - 'null'
          minItems: 2
          maxItems: 2
          description: The equal-tailed credible interval.
      required:
      - median
      - interval
    Region:
      type: object
      description: A range of values with one conclusion.
      properties:
        from:
          type: number
          description: The lower end of the range.
        to:
          type: number
          description: The upper end of the range.
        favors:
          type:
          - string
          - 'null'
          description: The hypothesis that is favored. Null at a tie.
        strength:
          type: string
          enum:
          - bare_mention
          - substantial
          - strong
          - decisive
          description: Kass and Raftery's label for the evidence in the range.
      required:
      - from
      - to
      - favors
      - strength
    RegressionData:
      type: object
      description: A linear regression's R², against the intercept alone or against a model nested in it.
      properties:
        type:
          type: string
          enum:
          - regression
          description: Selects this variant.
        n:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The number of observations.
          title: Sample size
        r_squared:
          type: number
          minimum: 0
          maximum: 1
          description: The model's R², not adjusted, and below 1.
          title: R²
        predictors:
          type: integer
          minimum: 1
          maximum: 100000
          description: The number of predictors, without the intercept.
          title: Predictors
        null_r_squared:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1
          description: The R² of a nested model, which then serves as H0.
          title: R² under H0
        null_predictors:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 100000
          description: The number of predictors in the nested model.
          title: Predictors under H0
      title: Regression from its R²
      x-purpose: Relate variables
      x-start: summary
      x-test: '#/components/schemas/LinearTest'
      x-test-fields-beside-hypotheses:
      - scale
      x-forms:
      - name: fit
        title: A fit
        required:
        - n
        - r_squared
        - predictors
        optional: []
      - name: nested
        title: A nested model
        required:
        - n
        - r_squared
        - predictors
        - null_r_squared
        - null_predictors
        optional: []
      required:
      - type
      - n
      - r_squared
      - predictors
      additionalProperties: false
    RegressionMatrixData:
      type: object
      description: A correlation matrix, from which every subset of up to 16 predictors is compared.
      properties:
        type:
          type: string
          enum:
          - regression_matrix
          description: Selects this variant.
        n:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The number of observations.
          title: Sample size
        variables:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 200
          minItems: 2
          maxItems: 17
          description: The names of the matrix's rows, in order.
          title: Variables
        correlations:
          type: array
          items:
            type: array
            items:
              type: number
              minimum: -1.000000000001
              maximum: 1.000000000001
            minItems: 2
            maxItems: 17
          minItems: 2
          maxItems: 17
          description: The full correlation matrix, row by row.
          title: Correlations
        outcome:
          type: string
          minLength: 1
          maxLength: 200
          description: The variable to predict. The others are the predictors.
          title: Outcome
      title: Regression from a correlation matrix
      x-purpose: Relate variables
      x-start: summary
      x-test: '#/components/schemas/SubsetsTest'
      x-test-fields-beside-hypotheses:
      - scale
      x-hypothesis: '#/components/schemas/TermsHypothesis'
      required:
      - type
      - n
      - variables
      - correlations
      - outcome
      additionalProperties: false
    RepeatedMeasuresTest:
      type: object
      description: Models of a design in which subjects are a random factor.
      properties:
        prior_odds:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior odds of H1 to H0. Default: 1.'
          title: Prior odds
        scale:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
          - type: 'null'
          description: 'The scale of the prior on standardised effects: a number or a name. Default: `medium`.'
          title: Prior scale
          x-words:
            medium: Medium
            wide: Wide
            ultrawide: Ultrawide
        random_scale:
          type:
          - number
          - 'null'
          minimum: 1.0e-06
          maximum: 1000000.0
          description: 'The prior scale of subject terms. Default: 1.'
          title: Prior scale of random terms
        random_slopes:
          type:
          - boolean
          - 'null'
          description: 'Whether subjects have random slopes for the within effects, as in JASP. Default: true.'
          title: Random slopes
      additionalProperties: false
    ReportedData:
      type: object
      description: A result as a paper prints it. It is converted to another data type, which the answer echoes.
      properties:
        type:
          type: string
          enum:
          - reported
          description: Selects this variant.
        text:
          type: string
          minLength: 1
          maxLength: 500
          description: One t, z, F, r or χ², or a hazard, odds or risk ratio with its interval.
          title: The result, as printed
        design:
          type:
          - string
          - 'null'
          enum:
          - one_sample
          - paired
          - two_groups
          - within
          - between
          - null
          description: The design of a t or F test. Needed unless the text or sizes imply it.
          title: Design
          x-words:
            one_sample: One sample
            paired: Paired
            two_groups: Two groups
        n:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The total number of subjects, or the number of pairs.
          title: Sample size
        n1:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The size of the first group.
          title: Size of group 1
        n2:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The size of the second group.
          title: Size of group 2
        check_p:
          type:
          - boolean
          - 'null'
          description: 'Whether to refuse a p that does not fit the statistic. Default: true.'
          title: Check the p value
      title: Text copied from the paper
      x-purpose: A printed result
      x-start: paper
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      required:
      - type
      - text
      additionalProperties: false
    ResolvedHypothesis:
      type: object
      description: A hypothesis with every default filled in.
      properties:
        name:
          type: string
          description: The name of the hypothesis.
        prior:
          $ref: '#/components/schemas/Prior'
          description: The prior. A batch omits a prior that differs by row.
        heterogeneity:
          $ref: '#/components/schemas/Prior'
          description: In a meta-analysis, the prior on the heterogeneity.
        terms:
          type: array
          items:
            type: string
          description: For a linear model, the model's terms.
        constraints:
          type: array
          items:
            $ref: '#/components/schemas/AnyConstraint'
          description: The constraints.
        proportions:
          type: array
          items:
            type: number
            minimum: 0
            maximum: 1
          description: The categories' proportions, if fixed.
        description:
          type: string
          description: The hypothesis in words.
        prior_probability:
          type: number
          minimum: 0
          maximum: 1
          description: The probability of the hypothesis before the data.
      required:
      - name
      - description
      - prior_probability
    Robustness:
      type: object
      description: The Bayes factor as a function of a prior parameter.
      properties:
        hypothesis:
          type: string
          description: The hypothesis whose prior varies.
        field:
          type: string
          description: The field of the prior that varies.
        values:
          type: array
          items:
            type: number
          description: The values that were tried.
        log_bayes_factors:
          type: array
          items:
            type:
            - number
            - 'null'
          description: The log Bayes factor at each value.
        chosen:
          $ref: '#/components/schemas/CurvePoint'
          description: The result for the request's own value, if any.
        maximum:
          $ref: '#/components/schemas/CurvePoint'
          description: The largest Bayes factor over the whole continuous range.
        regions:
          type: array
          items:
            $ref: '#/components/schemas/Region'
          description: The range, divided wherever the conclusion changes.
        threshold:
          type: number
          description: The Bayes factor that counts as compelling.
        crossings:
          type: array
          items:
            $ref: '#/components/schemas/ThresholdCrossing'
          description: The threshold's crossings.
      required:
      - hypothesis
      - field
      - values
      - log_bayes_factors
      - maximum
      - regions
      - threshold
      - crossings
    RobustnessAnswer:
      type: object
      description: Whether the conclusion survives other priors.
      properties:
        summary:
          type: string
          description: The main result, as a sentence.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
        hypotheses:
          type: array
          items:
            $ref: '#/components/schemas/ResolvedHypothesis'
          description: The hypotheses, in order.
        version:
          type: string
          description: The version of the service.
        comparison:
          $ref: '#/components/schemas/Pair'
          description: The two hypotheses whose Bayes factor is reported.
        robustness:
          $ref: '#/components/schemas/Robustness'
          description: The Bayes factor over the range of priors.
      required:
      - summary
      - hypotheses
      - version
      - comparison
      - robustness
    RobustnessRequest:
      type: object
      description: Data and hypotheses, and a prior parameter to vary.
      properties:
        hypotheses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hypothesis'
          minItems: 2
          maxItems: 64
          description: The rival hypotheses. Without them, `test` applies.
          title: Hypotheses
        test:
          anyOf:
          - $ref: '#/components/schemas/Test'
          - type: 'null'
          description: Shorthand for the default hypotheses.
          title: Test
        compare:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Sides'
          minItems: 1
          maxItems: 4096
          description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
            has its own.'
          title: Comparisons
        confirm:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 60
            maxItems: 100
          - type: string
            minLength: 1
            maxLength: 60
          - type: 'null'
          description: The codes of doubts that you have checked, so that the request is answered as it is.
          default: []
          title: Doubts that are confirmed
        data:
          $ref: '#/components/schemas/Data'
          description: What was observed.
          title: Data
        given:
          anyOf:
          - $ref: '#/components/schemas/EarlierData'
          - type: 'null'
          description: Earlier, independent data of the same type. They update the priors first, which gives the
            replication Bayes factor. `prior_weight` is then the weight after the earlier data.
          title: Earlier data
        vary:
          anyOf:
          - $ref: '#/components/schemas/Vary'
          - type: 'null'
          description: 'What to vary. Default: H1''s scale, from a twentieth of it to three times it.'
          title: Vary
        threshold:
          type:
          - number
          - 'null'
          minimum: 1.001
          maximum: 1.0e+100
          description: The Bayes factor, for either side, that counts as compelling.
          default: 10.0
          title: Bayes factor needed
      required:
      - data
      additionalProperties: false
    RowResult:
      type: object
      description: A row's own columns, and then these. A bad row has only a `problem` and its code, and null in
        the rest.
      properties:
        bayes_factor:
          type:
          - number
          - 'null'
          description: The Bayes factor. Null where it is infinite or too large.
        log_bayes_factor:
          type:
          - number
          - 'null'
          description: Its natural log. Null where a hypothesis is ruled out.
        posterior_probability:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1
          description: The numerator's probability after the data.
        favors:
          type:
          - string
          - 'null'
          description: The hypothesis that predicted the row better. Null at a tie.
        strength:
          type:
          - string
          - 'null'
          enum:
          - bare_mention
          - substantial
          - strong
          - decisive
          - null
          description: Kass and Raftery's label.
        numerical_error:
          type:
          - number
          - 'null'
          description: A cautious estimate of the log's absolute error.
        problem:
          type:
          - string
          - 'null'
          description: 'Why the row has no result: the column, and the cure.'
        read_as:
          type:
          - string
          - 'null'
          description: How the row was understood, as in `t_test, two_groups, 20 and 20`.
        problem_code:
          type:
          - string
          - 'null'
          description: A stable name for the kind of `problem`. A doubt's code can be listed in `confirm`.
      required:
      - bayes_factor
      - log_bayes_factor
      - posterior_probability
      - favors
      - strength
      - numerical_error
      - problem
      - read_as
      - problem_code
      additionalProperties: true
    Sequential:
      type: object
      description: The Bayes factor at each look.
      properties:
        threshold:
          type: number
          description: The Bayes factor, for either side, at which to stop.
        log_bayes_factors:
          type: array
          items:
            type:
            - number
            - 'null'
          description: The log Bayes factor at each look, or null if infinite.
        posterior_probabilities:
          type: array
          items:
            type: number
            minimum: 0
            maximum: 1
          description: The numerator's posterior probability at each look.
        first_crossing:
          anyOf:
          - $ref: '#/components/schemas/Crossing'
          - type: 'null'
          description: The first look to reach the threshold, or null.
        crossings:
          type: array
          items:
            $ref: '#/components/schemas/Crossing'
          description: Every look that enters a compelling region.
      required:
      - threshold
      - log_bayes_factors
      - posterior_probabilities
      - first_crossing
      - crossings
    SequentialAnswer:
      type: object
      description: How the evidence grew.
      properties:
        summary:
          type: string
          description: The main result, as a sentence.
        confirmed:
          type: array
          items:
            type: string
          description: The doubts that arose, and that `confirm` listed.
        hypotheses:
          type: array
          items:
            $ref: '#/components/schemas/ResolvedHypothesis'
          description: The hypotheses, in order.
        version:
          type: string
          description: The version of the service.
        comparison:
          $ref: '#/components/schemas/Pair'
          description: The two hypotheses whose Bayes factor is reported.
        sequential:
          $ref: '#/components/schemas/Sequential'
          description: The Bayes factor at each look, and its threshold crossings.
      required:
      - summary
      - hypotheses
      - version
      - comparison
      - sequential
    SequentialRequest:
      type: object
      description: The data as they stood at each look, and the hypotheses to follow.
      properties:
        hypotheses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Hypothesis'
          minItems: 2
          maxItems: 64
          description: The rival hypotheses. Without them, `test` applies.
          title: Hypotheses
        test:
          anyOf:
          - $ref: '#/components/schemas/Test'
          - type: 'null'
          description: Shorthand for the default hypotheses.
          title: Test
        compare:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Sides'
          minItems: 1
          maxItems: 4096
          description: 'The comparisons to make. Default: each later hypothesis over the first; a meta-analysis
            has its own.'
          title: Comparisons
        confirm:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 60
            maxItems: 100
          - type: string
            minLength: 1
            maxLength: 60
          - type: 'null'
          description: The codes of doubts that you have checked, so that the request is answered as it is.
          default: []
          title: Doubts that are confirmed
        looks:
          type: array
          items:
            $ref: '#/components/schemas/Data'
          minItems: 1
          maxItems: 10000
          description: The data at each look, oldest first. Each holds all the data so far.
          title: Looks
        cumulative:
          type:
          - boolean
          - 'null'
          description: False where each look holds only its own new counts, to be added up.
          default: true
          title: Running totals
        threshold:
          type:
          - number
          - 'null'
          minimum: 1.001
          maximum: 1.0e+100
          description: The Bayes factor, for either side, at which to stop.
          default: 10.0
          title: Bayes factor needed
        given:
          anyOf:
          - $ref: '#/components/schemas/EarlierData'
          - type: 'null'
          description: Earlier, independent data that update the priors first.
          title: Earlier data
      required:
      - looks
      additionalProperties: false
    ShownColumn:
      type: object
      description: A column, as it is written and as it is read.
      properties:
        name:
          type: string
          description: Its name. One that is empty or repeated has the column's number added.
        kind:
          type: string
          enum:
          - number
          - code
          - text
          - empty
          description: A `code` is digits that a number would change, such as 007.
        cells:
          type: array
          items:
            type:
            - string
            - 'null'
          description: Each cell as it is written, or null if it is empty.
        values:
          type:
          - array
          - 'null'
          items:
            anyOf:
            - type: number
            - type: string
            - type: 'null'
          description: 'Each cell as a number: null if it is missing, and its text if it cannot be read. Null for
            a column of text, unless its cells are value labels: these are then their codes.'
        levels:
          type: array
          items:
            type: string
          description: Its value labels or categories, in the file's order.
        wrong:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: How many of its cells cannot be read as numbers.
        problems:
          type: array
          items:
            $ref: '#/components/schemas/LineFault'
          description: The first 100 of those.
      required:
      - name
      - kind
      - cells
      - values
      - wrong
      - problems
    ShownTable:
      type: object
      description: A table as the service reads it.
      properties:
        rows:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of rows, shown or not. Empty rows are left out.
        lines:
          type: array
          items:
            type: integer
            minimum: 0
            maximum: 1000000000
          description: The line of each row that is shown.
        columns:
          type: array
          items:
            $ref: '#/components/schemas/ShownColumn'
          description: The columns.
        problems:
          type: array
          items:
            $ref: '#/components/schemas/LineFault'
          description: The first 100 rows that have too few or too many cells.
        hidden:
          type: array
          items:
            type: integer
            minimum: 0
            maximum: 1000000000
          description: The rows, from 0, that a workbook hides or filters out.
        questions:
          type: array
          items:
            $ref: '#/components/schemas/FieldProblem'
          description: What could be read another way, such as a first row of years.
        read_as:
          $ref: '#/components/schemas/TableReading'
          description: How it was read.
        fits:
          type: array
          items:
            $ref: '#/components/schemas/FittingType'
          description: For a batch. Those that use most columns first.
      required:
      - rows
      - lines
      - columns
      - problems
      - hidden
      - questions
      - read_as
      - fits
    Sides:
      type: object
      description: Two hypotheses to compare. A list of names stands for their weighted average.
      properties:
        numerator:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 2000
            minItems: 1
            maxItems: 64
          - type: string
            minLength: 1
            maxLength: 2000
          description: The hypothesis, or hypotheses, that a Bayes factor above 1 favors.
          title: Evidence for
        denominator:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 2000
            minItems: 1
            maxItems: 64
          - type: string
            minLength: 1
            maxLength: 2000
          description: The hypothesis, or hypotheses, that a Bayes factor below 1 favors.
          title: Against
      required:
      - numerator
      - denominator
      additionalProperties: false
    SignedRankData:
      type: object
      description: One sample or pairs. Only the signs of the differences and the ranks of their absolute values
        are used.
      properties:
        type:
          type: string
          enum:
          - signed_rank
          description: Selects this variant.
        x:
          anyOf:
          - type: array
            items:
              type:
              - number
              - 'null'
              minimum: -1.0e+100
              maximum: 1.0e+100
            minItems: 1
            maxItems: 10000
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          description: The values, or the first of each pair. A null drops its pair.
          title: First variable or group
        y:
          anyOf:
          - type: array
            items:
              type:
              - number
              - 'null'
              minimum: -1.0e+100
              maximum: 1.0e+100
            minItems: 1
            maxItems: 10000
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: The second value of each pair, which is subtracted.
          title: Second variable or group
        mu:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The null value, which is subtracted from each value or difference.
          default: 0.0
          title: Test value
        missing:
          anyOf:
          - type: array
            items:
              type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            maxItems: 100
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: Values in `x` and `y` that mean missing, such as -99.
          title: Values that mean missing
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, how many values or pairs were left out as missing.
          readOnly: true
      title: Wilcoxon signed-rank test
      x-purpose: Compare means
      x-start: observations
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      required:
      - type
      - x
      additionalProperties: false
    SignedRankTable:
      type: object
      description: A table of observations and a formula, which are reduced to `signed_rank` data.
      properties:
        type:
          type: string
          enum:
          - signed_rank
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The columns to use: `y ~ 1` for one sample, and `y ~ time | id` or `Pair(after, before)
            ~ 1` for pairs.'
          title: Formula
          x-table: true
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
          x-table: true
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
          x-table: true
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
          x-table: true
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
          x-table: true
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
          x-table: true
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
          x-table: true
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
          x-table: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out as missing or unpaired.
          readOnly: true
          x-table: true
        summary:
          type:
          - object
          - 'null'
          description: In an answer, the statistics that the table was reduced to.
          readOnly: true
          x-table: true
        groups:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            minItems: 1
            maxItems: 100000
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: The levels to compare, as in ["new", "old"]. Of two, the effect is the first less the second.
          title: Groups to compare
          x-table: true
        mu:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The null value, which is subtracted from each value or difference.
          default: 0.0
          title: Test value
      title: Wilcoxon signed-rank test, from a table
      x-table: true
      required:
      - type
      - formula
      additionalProperties: false
    SimplePrior:
      description: Any prior but a mixture.
      oneOf:
      - $ref: '#/components/schemas/PointPrior'
      - $ref: '#/components/schemas/UniformPrior'
      - $ref: '#/components/schemas/NormalPrior'
      - $ref: '#/components/schemas/CauchyPrior'
      - $ref: '#/components/schemas/LogisticPrior'
      - $ref: '#/components/schemas/StudentTPrior'
      - $ref: '#/components/schemas/BetaPrior'
      - $ref: '#/components/schemas/CosinePrior'
      - $ref: '#/components/schemas/GammaPrior'
      - $ref: '#/components/schemas/InverseGammaPrior'
      - $ref: '#/components/schemas/LogitNormalPrior'
      - $ref: '#/components/schemas/LogitLogisticPrior'
      x-variants:
        point: '#/components/schemas/PointPrior'
        uniform: '#/components/schemas/UniformPrior'
        normal: '#/components/schemas/NormalPrior'
        cauchy: '#/components/schemas/CauchyPrior'
        logistic: '#/components/schemas/LogisticPrior'
        student_t: '#/components/schemas/StudentTPrior'
        beta: '#/components/schemas/BetaPrior'
        cosine: '#/components/schemas/CosinePrior'
        gamma: '#/components/schemas/GammaPrior'
        inverse_gamma: '#/components/schemas/InverseGammaPrior'
        logit_normal: '#/components/schemas/LogitNormalPrior'
        logit_logistic: '#/components/schemas/LogitLogisticPrior'
      discriminator:
        propertyName: type
        mapping:
          point: '#/components/schemas/PointPrior'
          uniform: '#/components/schemas/UniformPrior'
          normal: '#/components/schemas/NormalPrior'
          cauchy: '#/components/schemas/CauchyPrior'
          logistic: '#/components/schemas/LogisticPrior'
          student_t: '#/components/schemas/StudentTPrior'
          beta: '#/components/schemas/BetaPrior'
          cosine: '#/components/schemas/CosinePrior'
          gamma: '#/components/schemas/GammaPrior'
          inverse_gamma: '#/components/schemas/InverseGammaPrior'
          logit_normal: '#/components/schemas/LogitNormalPrior'
          logit_logistic: '#/components/schemas/LogitLogisticPrior'
    SingleStudy:
      description: The summary of one study with one parameter.
      oneOf:
      - $ref: '#/components/schemas/TTestData'
      - $ref: '#/components/schemas/EstimateData'
      - $ref: '#/components/schemas/MannWhitneyData'
      - $ref: '#/components/schemas/SignedRankData'
      - $ref: '#/components/schemas/CorrelationData'
      - $ref: '#/components/schemas/KendallData'
      - $ref: '#/components/schemas/BinomialData'
      - $ref: '#/components/schemas/PoissonData'
      - $ref: '#/components/schemas/TwoProportionsData'
      - $ref: '#/components/schemas/TwoRatesData'
      - $ref: '#/components/schemas/ReportedData'
      - $ref: '#/components/schemas/TTestTable'
      - $ref: '#/components/schemas/MannWhitneyTable'
      - $ref: '#/components/schemas/SignedRankTable'
      - $ref: '#/components/schemas/CorrelationTable'
      - $ref: '#/components/schemas/KendallTable'
      - $ref: '#/components/schemas/BinomialTable'
      - $ref: '#/components/schemas/TwoProportionsTable'
      x-variants:
        t_test: '#/components/schemas/TTestData'
        estimate: '#/components/schemas/EstimateData'
        mann_whitney: '#/components/schemas/MannWhitneyData'
        signed_rank: '#/components/schemas/SignedRankData'
        correlation: '#/components/schemas/CorrelationData'
        kendall: '#/components/schemas/KendallData'
        binomial: '#/components/schemas/BinomialData'
        poisson: '#/components/schemas/PoissonData'
        two_proportions: '#/components/schemas/TwoProportionsData'
        two_rates: '#/components/schemas/TwoRatesData'
        reported: '#/components/schemas/ReportedData'
    Stop:
      type: object
      description: The chances of stopping at one look.
      properties:
        size:
          type: number
          description: The study's first size at this look.
        for_numerator:
          type: number
          minimum: 0
          maximum: 1
          description: The chance of stopping here, with evidence for the numerator.
        for_denominator:
          type: number
          minimum: 0
          maximum: 1
          description: The same, for the denominator.
      required:
      - size
      - for_numerator
      - for_denominator
    StudentTPrior:
      type: object
      description: A shifted and scaled Student t distribution.
      properties:
        type:
          type: string
          enum:
          - student_t
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: Cut off below
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: Cut off above
        outside:
          type:
          - boolean
          - 'null'
          description: Whether to keep the part outside `lower` and `upper` instead. It needs both.
          default: false
          title: Keep the outside
        location:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The centre, before any truncation.
          default: 0.0
          title: Location
        scale:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The scale, before any truncation.
          title: Scale
        df:
          type: number
          minimum: 0.01
          maximum: 1000000000.0
          description: The degrees of freedom.
          title: Degrees of freedom
      title: Student t
      required:
      - type
      - scale
      - df
      additionalProperties: false
    Study:
      description: A summary without its outcome.
      oneOf:
      - $ref: '#/components/schemas/BinomialStudy'
      - $ref: '#/components/schemas/PoissonStudy'
      - $ref: '#/components/schemas/TTestStudy'
      - $ref: '#/components/schemas/EstimateStudy'
      - $ref: '#/components/schemas/CorrelationStudy'
      - $ref: '#/components/schemas/TwoProportionsStudy'
      x-variants:
        binomial: '#/components/schemas/BinomialStudy'
        poisson: '#/components/schemas/PoissonStudy'
        t_test: '#/components/schemas/TTestStudy'
        estimate: '#/components/schemas/EstimateStudy'
        correlation: '#/components/schemas/CorrelationStudy'
        two_proportions: '#/components/schemas/TwoProportionsStudy'
      discriminator:
        propertyName: type
        mapping:
          binomial: '#/components/schemas/BinomialStudy'
          poisson: '#/components/schemas/PoissonStudy'
          t_test: '#/components/schemas/TTestStudy'
          estimate: '#/components/schemas/EstimateStudy'
          correlation: '#/components/schemas/CorrelationStudy'
          two_proportions: '#/components/schemas/TwoProportionsStudy'
    StudyEstimate:
      type: object
      description: One study of a meta-analysis, in one of its forms. It also has a field for each of the `moderators`.
      properties:
        label:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 200
          description: The study's name in the forest plot.
          title: Label
        estimate:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The study's estimate. Give a ratio's log, or a correlation's Fisher z.
          title: Estimate
        se:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The standard error of the estimate.
          title: Standard error
        yi:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The estimate, as metafor names it.
          title: Estimate
        vi:
          type:
          - number
          - 'null'
          minimum: 1.0e-200
          maximum: 1.0e+200
          description: 'The sampling variance of `yi`: its squared standard error.'
          title: Variance
        ratio:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'An odds, risk or hazard ratio, as it is published: not its log.'
          title: Ratio
        ci_lower:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The lower end of the interval of `estimate` or `ratio`.
          title: Interval from
        ci_upper:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The upper end of that interval.
          title: Interval to
        ci_level:
          type:
          - number
          - 'null'
          minimum: 0.01
          maximum: 0.999999999
          description: 'The confidence level. Default: 0.95.'
          title: Confidence level
        treatment_successes:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: The number in the treatment group who had the event.
          title: Treatment successes
        treatment_trials:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The size of the treatment group.
          title: Treatment trials
        control_successes:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: The number in the control group who had the event.
          title: Control successes
        control_trials:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The size of the control group.
          title: Control trials
        r:
          type:
          - number
          - 'null'
          exclusiveMinimum: -1
          exclusiveMaximum: 1
          description: Pearson's correlation, for the measure `fisher_z`.
          title: Correlation r
        n:
          type:
          - integer
          - 'null'
          minimum: 4
          maximum: 1000000000
          description: The number of pairs behind `r`.
          title: Sample size
        d:
          type:
          - number
          - 'null'
          minimum: -1000000.0
          maximum: 1000000.0
          description: Cohen's d of two independent groups, for the measure `smd`.
          title: Cohen's d
        mean1:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The mean of the first group.
          title: Mean 1
        sd1:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1.0e+100
          description: The standard deviation of the first group.
          title: SD 1
        n1:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The size of the first group.
          title: Size of group 1
        mean2:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The mean of the second group, which is subtracted.
          title: Mean 2
        sd2:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1.0e+100
          description: The standard deviation of the second group.
          title: SD 2
        n2:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The size of the second group.
          title: Size of group 2
        cluster:
          type:
          - string
          - number
          - boolean
          - 'null'
          description: The paper or lab that it shares with other estimates. Give every study one, or none.
          title: Paper or lab
      x-forms:
      - name: estimate
        title: An estimate
        required:
        - estimate
        - se
        optional: []
      - name: yi
        title: An estimate with its variance
        required:
        - yi
        - vi
        optional: []
      - name: interval
        title: An estimate with its interval
        required:
        - estimate
        - ci_lower
        - ci_upper
        optional:
        - ci_level
      - name: ratio
        title: A ratio with its interval
        required:
        - ratio
        - ci_lower
        - ci_upper
        optional:
        - ci_level
      - name: counts
        title: A table of events
        required:
        - treatment_successes
        - treatment_trials
        - control_successes
        - control_trials
        optional: []
      - name: r
        title: A correlation
        required:
        - r
        - n
        optional: []
      - name: d
        title: A standardised difference
        required:
        - d
        - n1
        - n2
        optional: []
      - name: means
        title: A pair of means
        required:
        - mean1
        - sd1
        - n1
        - mean2
        - sd2
        - n2
        optional: []
      additionalProperties: true
    StudyInterval:
      type: object
      description: One study of a meta-analysis by itself, on the scale of the mean effect.
      properties:
        label:
          type: string
          description: The study's label, or else its number.
        estimate:
          type: number
          description: The study's estimate.
        se:
          type: number
          description: The standard error of the estimate.
        interval:
          type: array
          items:
            type: number
          minItems: 2
          maxItems: 2
          description: The study's confidence interval, at `level`.
        cluster:
          type: string
          description: The study's cluster.
      required:
      - label
      - estimate
      - se
      - interval
    StudyOfData:
      type: object
      description: The data, as a study and its outcome.
      properties:
        study:
          $ref: '#/components/schemas/Study'
          description: The `study` for predictions and designs.
        observed:
          type: number
          description: Its outcome, as `observed` for predictions. For a ratio, the log.
      required:
      - study
      - observed
    StudyOfDataRequest:
      type: object
      description: Data in any of their forms.
      properties:
        data:
          $ref: '#/components/schemas/SingleStudy'
          description: What was observed.
          title: Data
      required:
      - data
      additionalProperties: false
    SubsetsTest:
      type: object
      description: Every subset of the predictors.
      properties:
        prior_odds:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior odds of H1 to H0. Default: 1.'
          title: Prior odds
        scale:
          anyOf:
          - type: number
            minimum: 1.0e-06
            maximum: 1000000.0
          - type: string
            enum:
            - medium
            - wide
            - ultrawide
          - type: 'null'
          description: 'The scale of the prior on standardised effects: a number or a name. Default: `medium`.'
          title: Prior scale
          x-words:
            medium: Medium
            wide: Wide
            ultrawide: Ultrawide
        model_prior:
          type:
          - string
          - 'null'
          enum:
          - uniform
          - beta_binomial
          - null
          description: 'The prior over models: equal for every model (`uniform`, the default), or for every number
            of predictors.'
          title: Prior chances of the models
          x-words:
            uniform: Equal for each model
            beta_binomial: Equal for each size of model
      additionalProperties: false
    TTestData:
      type: object
      description: A one-sample, paired or two-sample t test. The effect is the first mean minus the second.
      properties:
        type:
          type: string
          enum:
          - t_test
          description: Selects this variant.
        t:
          type:
          - number
          - 'null'
          minimum: -1000000.0
          maximum: 1000000.0
          description: The t statistic, with pooled variance.
          title: t statistic
        n1:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The size of the first group, or the number of pairs.
          title: Size of group 1
        n2:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The size of the second group, if there is one.
          title: Size of group 2
        d:
          type:
          - number
          - 'null'
          minimum: -2000000.0
          maximum: 2000000.0
          description: Cohen's d. For pairs, the mean difference over the sd of the differences.
          title: Cohen's d
        mean1:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The mean of the first group, or of the differences.
          title: Mean 1
        sd1:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1.0e+100
          description: The standard deviation of the first group.
          title: SD 1
        mean2:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The mean of the second group.
          title: Mean 2
        sd2:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1.0e+100
          description: The standard deviation of the second group.
          title: SD 2
        mu:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: 'The null mean, subtracted from the mean or difference. Default: 0.'
          title: Test value
        x:
          anyOf:
          - type: array
            items:
              type:
              - number
              - 'null'
              minimum: -1.0e+100
              maximum: 1.0e+100
            minItems: 1
            maxItems: 1000000
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: The first group's values. A null is left out.
          title: First variable or group
        y:
          anyOf:
          - type: array
            items:
              type:
              - number
              - 'null'
              minimum: -1.0e+100
              maximum: 1.0e+100
            minItems: 1
            maxItems: 1000000
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: The second group's values, or each pair's second.
          title: Second variable or group
        design:
          type:
          - string
          - 'null'
          enum:
          - one_sample
          - paired
          - two_groups
          - within
          - between
          - null
          description: The design of the study. By default it follows from the sizes.
          title: Design
          x-words:
            one_sample: One sample
            paired: Paired
            two_groups: Two groups
        n:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The total number of subjects, or the number of pairs.
          title: Total size
        df:
          type:
          - number
          - 'null'
          minimum: 1
          maximum: 2000000000.0
          description: The degrees of freedom of the t statistic.
          title: Degrees of freedom
        variances:
          type:
          - string
          - 'null'
          enum:
          - equal
          - unequal
          - null
          description: Whether two groups have equal variances. They are assumed equal, unless the means or raw
            data show otherwise.
          title: Variances
          x-words:
            equal: Equal
            unequal: Unequal
        paired:
          type:
          - boolean
          - 'null'
          description: Whether the data are paired. True is the same as a `design` of `paired`.
          title: Paired
        p:
          type:
          - number
          - 'null'
          minimum: 1.0e-300
          maximum: 1
          description: The exact two-sided p, in place of `t`. It has no sign.
          title: p value
        sign_known:
          type:
          - boolean
          - 'null'
          description: False where only the absolute value of `t` is known, as from an F.
          title: The sign is known
        missing:
          anyOf:
          - type: array
            items:
              type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            maxItems: 100
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: Values in `x` and `y` that mean missing, such as -99.
          title: Values that mean missing
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, how many raw values or pairs were left out as missing.
          readOnly: true
      title: t test
      x-purpose: Compare means
      x-start: summary
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      x-forms:
      - name: t
        title: A t statistic
        required:
        - t
        optional:
        - n1
        - n2
        - n
        - df
      - name: d
        title: An effect size
        required:
        - d
        optional:
        - n1
        - n2
        - n
        - df
      - name: mean
        title: One mean
        required:
        - mean1
        - sd1
        optional:
        - n1
        - n2
        - n
        - df
        - mu
      - name: means
        title: A pair of means
        required:
        - mean1
        - mean2
        optional:
        - sd1
        - sd2
        - n1
        - n2
        - n
        - df
        - mu
      - name: raw
        title: Raw data
        required:
        - x
        optional:
        - y
        - mu
        - missing
        - dropped
      - name: p
        title: A p value
        required:
        - p
        optional:
        - n1
        - n2
        - n
        - df
      required:
      - type
      additionalProperties: false
    TTestStudy:
      type: object
      description: A t test with one group or two.
      properties:
        type:
          type: string
          enum:
          - t_test
          description: Selects this variant.
        n1:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The size of the first group, or the number of pairs.
          title: Size of group 1
        n2:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 1000000000
          description: The size of the second group, if there is one.
          title: Size of group 2
      x-outcome: t
      x-sizes:
      - n1
      - n2
      required:
      - type
      - n1
      additionalProperties: false
    TTestTable:
      type: object
      description: A table of observations and a formula, which are reduced to `t_test` data.
      properties:
        type:
          type: string
          enum:
          - t_test
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The columns to use: `y ~ group` for two groups, `y ~ 1` for one sample, and `y ~ time |
            id` or `Pair(after, before) ~ 1` for pairs.'
          title: Formula
          x-table: true
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
          x-table: true
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
          x-table: true
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
          x-table: true
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
          x-table: true
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
          x-table: true
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
          x-table: true
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
          x-table: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out as missing or unpaired.
          readOnly: true
          x-table: true
        summary:
          type:
          - object
          - 'null'
          description: In an answer, the statistics that the table was reduced to.
          readOnly: true
          x-table: true
        groups:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            minItems: 1
            maxItems: 100000
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: The levels to compare, as in ["new", "old"]. Of two, the effect is the first less the second.
          title: Groups to compare
          x-table: true
        mu:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: 'The null mean, subtracted from the mean or difference. Default: 0.'
          title: Test value
        variances:
          type:
          - string
          - 'null'
          enum:
          - equal
          - unequal
          - null
          description: Whether two groups have equal variances. They are assumed equal, unless the means or raw
            data show otherwise.
          title: Variances
          x-words:
            equal: Equal
            unequal: Unequal
      title: t test, from a table
      x-table: true
      required:
      - type
      - formula
      additionalProperties: false
    TableReading:
      type: object
      description: How a table was read.
      properties:
        header_line:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: The header's line. Null if no line is one.
        has_names:
          type: boolean
          description: Whether the table names its columns.
        separator:
          type:
          - string
          - 'null'
          enum:
          - tab
          - comma
          - semicolon
          - bar
          - space
          - null
          description: Null unless it is text with several columns.
        decimal:
          type: string
          enum:
          - point
          - comma
          description: The decimal mark.
        encoding:
          type:
          - string
          - 'null'
          description: Null unless it is text.
        sheet:
          type:
          - string
          - 'null'
          description: The sheet that was read.
        sheets:
          type: array
          items:
            type: string
          description: All the workbook's sheets.
      required:
      - header_line
      - has_names
      - separator
      - decimal
      - encoding
      - sheet
      - sheets
    TableTest:
      type: object
      description: Independence (`H0`) against association (`H1`).
      properties:
        prior_odds:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: 'The prior odds of H1 to H0. Default: 1.'
          title: Prior odds
      additionalProperties: false
    Target:
      type: object
      description: The chance of compelling evidence that the study must have.
      properties:
        truth:
          type: string
          minLength: 1
          maxLength: 200
          description: The name of the truth under which it must.
          title: If the truth is
        favors:
          type: string
          minLength: 1
          maxLength: 200
          description: The hypothesis that the evidence must favor.
          title: Evidence for
        probability:
          type: number
          minimum: 0.001
          maximum: 0.9999
          description: The chance.
          title: Chance wanted
      required:
      - truth
      - favors
      - probability
      additionalProperties: false
    TermInclusion:
      type: object
      description: The evidence for a term. Report the matched factor, which gives the term no credit for other
        terms.
      properties:
        term:
          type: string
          description: The name of the term.
        prior_probability:
          type: number
          minimum: 0
          maximum: 1
          description: The prior probability of the models that include the term.
        posterior_probability:
          type: number
          minimum: 0
          maximum: 1
          description: The posterior probability of the models with the term.
        bayes_factor:
          type:
          - number
          - 'null'
          description: The inclusion Bayes factor over all models. Null where it overflows or is undefined.
        log_bayes_factor:
          type:
          - number
          - 'null'
          description: The natural log of that factor. Null if all or no models have it.
        bayes_factor_text:
          type: string
          description: The inclusion Bayes factor, formatted for display.
        matched_bayes_factor:
          type:
          - number
          - 'null'
          description: 'The Bayes factor across matched models: those with the term but no interaction that contains
            it, against the same models without the term. For a type with no interactions it is `bayes_factor`.
            Null where it overflows, or where no two models match.'
        matched_log_bayes_factor:
          type:
          - number
          - 'null'
          description: The natural log of the matched factor. Null where no two models match.
        matched_bayes_factor_text:
          type: string
          description: The matched factor, formatted for display.
        matched_strength:
          type:
          - string
          - 'null'
          enum:
          - bare_mention
          - substantial
          - strong
          - decisive
          - null
          description: Kass and Raftery's label for the matched factor. Null where no two models match.
      required:
      - term
      - prior_probability
      - posterior_probability
      - bayes_factor
      - log_bayes_factor
      - bayes_factor_text
      - matched_bayes_factor
      - matched_log_bayes_factor
      - matched_bayes_factor_text
      - matched_strength
    TermResult:
      type: object
      description: One term's matched Bayes factor, for one outcome. The row also has its level of each `by` column.
      properties:
        bayes_factor:
          type:
          - number
          - 'null'
          description: The Bayes factor. Null where it is infinite or too large.
        log_bayes_factor:
          type:
          - number
          - 'null'
          description: Its natural log. Null where a hypothesis is ruled out.
        posterior_probability:
          type:
          - number
          - 'null'
          minimum: 0
          maximum: 1
          description: The numerator's probability after the data.
        favors:
          type:
          - string
          - 'null'
          description: The hypothesis that predicted the row better. Null at a tie.
        strength:
          type:
          - string
          - 'null'
          enum:
          - bare_mention
          - substantial
          - strong
          - decisive
          - null
          description: Kass and Raftery's label.
        numerical_error:
          type:
          - number
          - 'null'
          description: A cautious estimate of the log's absolute error.
        problem:
          type:
          - string
          - 'null'
          description: 'Why the row has no result: the column, and the cure.'
        read_as:
          type:
          - string
          - 'null'
          description: How the row was understood, as in `t_test, two_groups, 20 and 20`.
        problem_code:
          type:
          - string
          - 'null'
          description: A stable name for the kind of `problem`. A doubt's code can be listed in `confirm`.
        outcome:
          type: string
          description: The outcome's column.
        term:
          type: string
          description: The term. Models with it are compared with the same models without it.
        n:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of complete rows.
        inclusion_log_bayes_factor:
          type: number
          description: The log of the inclusion Bayes factor over all models.
      required:
      - bayes_factor
      - log_bayes_factor
      - posterior_probability
      - favors
      - strength
      - numerical_error
      - problem
      - read_as
      - problem_code
      - outcome
      - term
      - n
      additionalProperties: true
    TermsHypothesis:
      type: object
      description: A linear model.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: A name that no other hypothesis has.
          title: Name
        prior_weight:
          type:
          - number
          - 'null'
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The hypothesis's relative prior probability. Weights are normalised.
          default: 1.0
          title: Prior weight
        terms:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 1000
            maxItems: 64
          - type: string
            minLength: 1
            maxLength: 1000
          description: The terms of the model. The null model has none.
          title: Terms
      required:
      - name
      - terms
      additionalProperties: false
    Test:
      description: Shorthand for the default hypotheses. A data type's `x-test` names the kind that it takes.
      anyOf:
      - $ref: '#/components/schemas/TableTest'
      - $ref: '#/components/schemas/CategoriesTest'
      - $ref: '#/components/schemas/ArmsTest'
      - $ref: '#/components/schemas/ParameterTest'
      - $ref: '#/components/schemas/MetaTest'
      - $ref: '#/components/schemas/LinearTest'
      - $ref: '#/components/schemas/SubsetsTest'
      - $ref: '#/components/schemas/RepeatedMeasuresTest'
      - $ref: '#/components/schemas/FactorialTest'
      - $ref: '#/components/schemas/LinearModelTest'
    ThresholdCrossing:
      type: object
      description: A value at which the Bayes factor passes the threshold or its inverse.
      properties:
        value:
          type: number
          description: The value of the varied parameter.
        favors:
          type: string
          description: The hypothesis that has compelling evidence on one side of the value.
      required:
      - value
      - favors
    Truth:
      type: object
      description: A way that the world may be.
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: A name that no other truth has.
          title: Name
        prior:
          anyOf:
          - $ref: '#/components/schemas/Prior'
          - type: 'null'
          description: The distribution that the parameter is drawn from.
          title: Prior
        treatment_rate:
          type:
          - number
          - 'null'
          minimum: 1.0e-09
          maximum: 0.999999999
          description: 'For an A/B test, in place of `prior`: the treatment''s true chance of success, such as 0.024.'
          title: Treatment rate
      required:
      - name
      additionalProperties: false
    TwoProportionsData:
      type: object
      description: An A/B test. Its parameter is the log odds ratio or the risk difference, of treatment against
        control.
      properties:
        type:
          type: string
          enum:
          - two_proportions
          description: Selects this variant.
        treatment_successes:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of successes in the treatment group.
          title: Treatment successes
        treatment_trials:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The size of the treatment group.
          title: Treatment trials
        control_successes:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of successes in the control group.
          title: Control successes
        control_trials:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The size of the control group.
          title: Control trials
        measure:
          type:
          - string
          - 'null'
          enum:
          - log_odds_ratio
          - risk_difference
          - null
          description: The effect measure. A `risk_difference` is the treatment's rate minus the control's, from
            -1 to 1.
          default: log_odds_ratio
          title: Measure
          x-words:
            log_odds_ratio: Log odds ratio
            risk_difference: Risk difference
        baseline_mean:
          type:
          - number
          - 'null'
          minimum: -100
          maximum: 100
          description: 'The mean of the normal prior on the baseline log odds, not on the rate. Default: 0.'
          title: 'Baseline prior: mean'
        baseline_sd:
          type:
          - number
          - 'null'
          minimum: 1.0e-06
          maximum: 1000000.0
          description: The standard deviation of the baseline prior. The default is 10, or 1 with a `baseline_mean`.
          title: 'Baseline prior: SD'
      title: Two proportions (A/B test)
      x-purpose: Counts and rates
      x-start: summary
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-additive:
      - treatment_successes
      - treatment_trials
      - control_successes
      - control_trials
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      required:
      - type
      - treatment_successes
      - treatment_trials
      - control_successes
      - control_trials
      additionalProperties: false
    TwoProportionsStudy:
      type: object
      description: An A/B test. A true log odds ratio moves the treatment's log odds from the control's.
      properties:
        type:
          type: string
          enum:
          - two_proportions
          description: Selects this variant.
        treatment_trials:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The size of the treatment group.
          title: Treatment trials
        control_trials:
          type: integer
          minimum: 1
          maximum: 1000000000
          description: The size of the control group.
          title: Control trials
        control_rate:
          type: number
          minimum: 1.0e-09
          maximum: 0.999999999
          description: The control's true chance of success, such as 0.02. The analysis does not know it.
          title: Control rate
        baseline_mean:
          type:
          - number
          - 'null'
          minimum: -100
          maximum: 100
          description: 'The mean of the analysis''s prior on the baseline log odds. Default: 0.'
          title: 'Baseline prior: mean'
        baseline_sd:
          type:
          - number
          - 'null'
          minimum: 1.0e-06
          maximum: 1000000.0
          description: The standard deviation of the baseline prior. The default is 10, or 1 with a `baseline_mean`.
          title: 'Baseline prior: SD'
      x-outcome: treatment_successes
      x-sizes:
      - treatment_trials
      - control_trials
      required:
      - type
      - treatment_trials
      - control_trials
      - control_rate
      additionalProperties: false
    TwoProportionsTable:
      type: object
      description: A table of observations and a formula, which are reduced to `two_proportions` data.
      properties:
        type:
          type: string
          enum:
          - two_proportions
          description: Selects this variant.
        formula:
          type: string
          minLength: 1
          maxLength: 4000
          description: 'The columns to use: `bought ~ arm`, or `cbind(yes, no) ~ arm`.'
          title: Formula
          x-table: true
        table:
          anyOf:
          - type: object
            additionalProperties:
              type: array
              items:
                type:
                - number
                - string
                - boolean
                - 'null'
            minProperties: 1
          - type: array
            items:
              type: object
              additionalProperties:
                type:
                - number
                - string
                - boolean
                - 'null'
            minItems: 1
          - type: 'null'
          description: The observations, as columns by name or as a list of rows. A request needs it; no answer
            has it.
          title: Table
          x-table: true
        factors:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are levels. An answer lists them all.
          default: []
          title: Factors
          x-table: true
        covariates:
          anyOf:
          - type: array
            items:
              type: string
              minLength: 1
              maxLength: 200
            maxItems: 256
          - type: string
            minLength: 1
            maxLength: 200
          - type: 'null'
          description: Columns whose values are amounts, with a slope. An answer lists them all.
          default: []
          title: Columns of amounts
          x-table: true
        wide:
          anyOf:
          - $ref: '#/components/schemas/Wide'
          - type: 'null'
          description: 'For a table with a row for each subject: the columns to stack.'
          title: Repeated measures in columns
          x-table: true
        missing:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            maxItems: 100
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: Values that mean missing in every column, such as -99.
          title: Values that mean missing
          x-table: true
        levels:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - anyOf:
              - type: array
                items:
                  type:
                  - string
                  - number
                  - boolean
                minItems: 1
                maxItems: 100000
              - type:
                - string
                - number
                - boolean
            - type: integer
              minimum: 0
              maximum: 1000000000
          maxProperties: 256
          description: 'The levels of factors, in order, as in {"dose": ["low", "high"]}. A column named here is
            a factor. An answer has each factor''s number of levels here, which a request ignores.'
          title: Levels
          x-table: true
        level_order:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: array
              items:
                type:
                - string
                - number
                - boolean
              minItems: 1
              maxItems: 100000
            - type:
              - string
              - number
              - boolean
          maxProperties: 256
          description: In an answer, the lists that `levels` gave. They hold again when the answer's data are sent
            back.
          title: Order of levels
          x-table: true
        dropped:
          type:
          - integer
          - 'null'
          minimum: 0
          maximum: 1000000000
          description: In an answer, the number of rows left out as missing or unpaired.
          readOnly: true
          x-table: true
        summary:
          type:
          - object
          - 'null'
          description: In an answer, the statistics that the table was reduced to.
          readOnly: true
          x-table: true
        groups:
          anyOf:
          - type: array
            items:
              type:
              - string
              - number
              - boolean
            minItems: 1
            maxItems: 100000
          - type:
            - string
            - number
            - boolean
          - type: 'null'
          description: The levels to compare, as in ["new", "old"]. Of two, the effect is the first less the second.
          title: Groups to compare
          x-table: true
        success:
          type:
          - string
          - number
          - boolean
          - 'null'
          description: 'The outcome that is counted. Default: 1, true, yes or y.'
          title: Outcome that is counted
          x-table: true
        measure:
          type:
          - string
          - 'null'
          enum:
          - log_odds_ratio
          - risk_difference
          - null
          description: The effect measure. A `risk_difference` is the treatment's rate minus the control's, from
            -1 to 1.
          default: log_odds_ratio
          title: Measure
          x-words:
            log_odds_ratio: Log odds ratio
            risk_difference: Risk difference
        baseline_mean:
          type:
          - number
          - 'null'
          minimum: -100
          maximum: 100
          description: 'The mean of the normal prior on the baseline log odds, not on the rate. Default: 0.'
          title: 'Baseline prior: mean'
        baseline_sd:
          type:
          - number
          - 'null'
          minimum: 1.0e-06
          maximum: 1000000.0
          description: The standard deviation of the baseline prior. The default is 10, or 1 with a `baseline_mean`.
          title: 'Baseline prior: SD'
      title: Two proportions (A/B test), from a table
      x-table: true
      required:
      - type
      - formula
      additionalProperties: false
    TwoRatesData:
      type: object
      description: Events counted in two groups, each over a known exposure, such as person-years.
      properties:
        type:
          type: string
          enum:
          - two_rates
          description: Selects this variant.
        treatment_events:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of events in the treatment group.
          title: Treatment events
        treatment_exposure:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The total exposure of the treatment group, over all subjects.
          title: Treatment exposure
        control_events:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of events in the control group.
          title: Control events
        control_exposure:
          type: number
          minimum: 1.0e-100
          maximum: 1.0e+100
          description: The total exposure of the control group, in the same unit.
          title: Control exposure
      title: Two rates of events
      x-purpose: Counts and rates
      x-start: summary
      x-test: '#/components/schemas/ParameterTest'
      x-test-fields-beside-hypotheses: []
      x-additive:
      - treatment_events
      - treatment_exposure
      - control_events
      - control_exposure
      x-hypothesis: '#/components/schemas/PriorHypothesis'
      required:
      - type
      - treatment_events
      - treatment_exposure
      - control_events
      - control_exposure
      additionalProperties: false
    UniformPrior:
      type: object
      description: Every value from `lower` to `upper` is equally likely. They default to the ends of a bounded
        range.
      properties:
        type:
          type: string
          enum:
          - uniform
          description: Selects this variant.
        lower:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - -Inf
          - type: 'null'
          description: Truncates the prior below this value of the parameter.
          title: From
        upper:
          anyOf:
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: string
            enum:
            - Inf
          - type: 'null'
          description: Truncates the prior above this value of the parameter.
          title: To
      title: Uniform
      required:
      - type
      additionalProperties: false
    Vary:
      type: object
      description: The prior parameter to vary, and the values to try.
      properties:
        hypothesis:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 2000
          description: 'The hypothesis to vary. Default: `H1`, or else the numerator.'
          title: Hypothesis
        field:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 200
          description: 'A numeric field of the prior, such as `df`, `components/1/weight` or `heterogeneity/scale`.
            A contingency table has only `concentration`. Default: `scale`.'
          title: Number to vary
        values:
          anyOf:
          - type: array
            items:
              type: number
              minimum: -1.0e+100
              maximum: 1.0e+100
            minItems: 1
            maxItems: 10000
          - type: number
            minimum: -1.0e+100
            maximum: 1.0e+100
          - type: 'null'
          description: The values to try.
          title: Values
        from:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The first value of an evenly spaced grid.
          title: From
        to:
          type:
          - number
          - 'null'
          minimum: -1.0e+100
          maximum: 1.0e+100
          description: The last value of the grid.
          title: To
        points:
          type:
          - integer
          - 'null'
          minimum: 2
          maximum: 10000
          description: 'The number of values in the grid. Default: 100.'
          title: Points
      additionalProperties: false
    VegaLiteChart:
      type: object
      description: With `format=vega-lite`, a chart with its data inside.
      properties:
        $schema:
          type: string
          description: The version of Vega-Lite.
      required:
      - $schema
    VerdictCount:
      type: object
      description: How many rows have one verdict.
      properties:
        favors:
          type:
          - string
          - 'null'
          description: The hypothesis. Null at a tie.
        strength:
          type:
          - string
          - 'null'
          enum:
          - bare_mention
          - substantial
          - strong
          - decisive
          - null
          description: Kass and Raftery's label.
        rows:
          type: integer
          minimum: 0
          maximum: 1000000000
          description: The number of rows.
      required:
      - favors
      - strength
      - rows
    WeighedHypothesis:
      type: object
      description: A hypothesis, and how well it predicted the data.
      properties:
        name:
          type: string
          description: The name of the hypothesis.
        prior:
          $ref: '#/components/schemas/Prior'
          description: The prior. A batch omits a prior that differs by row.
        heterogeneity:
          $ref: '#/components/schemas/Prior'
          description: In a meta-analysis, the prior on the heterogeneity.
        terms:
          type: array
          items:
            type: string
          description: For a linear model, the model's terms.
        constraints:
          type: array
          items:
            $ref: '#/components/schemas/AnyConstraint'
          description: The constraints.
        proportions:
          type: array
          items:
            type: number
            minimum: 0
            maximum: 1
          description: The categories' proportions, if fixed.
        description:
          type: string
          description: The hypothesis in words.
        prior_probability:
          type: number
          minimum: 0
          maximum: 1
          description: The probability of the hypothesis before the data.
        posterior_probability:
          type: number
          minimum: 0
          maximum: 1
          description: The probability of the hypothesis after the data.
        marginal_likelihood:
          type:
          - number
          - 'null'
          description: The marginal likelihood. Null where it overflows.
        log_marginal_likelihood:
          type:
          - number
          - 'null'
          description: The natural log of the marginal likelihood. Null where that likelihood is 0.
        numerical_error:
          type: number
          description: A conservative estimate of the absolute error in the log.
      required:
      - name
      - description
      - prior_probability
      - posterior_probability
      - marginal_likelihood
      - log_marginal_likelihood
      - numerical_error
    Wide:
      type: object
      description: How to stack a table that has a row for each subject, and a column for each measurement.
      properties:
        outcome:
          type: string
          minLength: 1
          maxLength: 200
          description: The formula's name for the stacked values.
          title: Outcome
        subject:
          type:
          - string
          - 'null'
          minLength: 1
          maxLength: 200
          description: The column that names each row's subject. A name that is no column stands for the row's number.
          title: Subject
        columns:
          type: object
          additionalProperties:
            type: object
            additionalProperties:
              type:
              - string
              - number
              - boolean
            maxProperties: 16
          maxProperties: 1000
          description: 'The columns to stack, each with its conditions, as in {"pre": {"time": "t1"}, "post": {"time":
            "t2"}}.'
          title: Columns
      required:
      - outcome
      - columns
      additionalProperties: false
