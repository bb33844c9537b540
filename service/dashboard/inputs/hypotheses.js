// The hypotheses: the usual test with its settings, or the user's own; and which of them to compare.

import { asOptions, chosen, listOf, oneOrMore, Place, ranked, ticked, typed } from "./controls.js";
import { byId, el, fill, hint, switcher } from "../dom.js";
import { field, fields } from "./form.js";
import { hasPriors, spelledOut } from "../state/requests.js";
import { dataKind, needsFormula, requestOf, resolve } from "../spec.js";
import { known, recall, swap, testedType, work } from "../state/state.js";
import { factorsOf, familiesFor, levelsOf, termsOf } from "../state/vocabulary.js";

const EVIDENCE = requestOf("evidence").properties;
const MOST_LEVELS_IN_PAIRS = 6;

const hypothesisNames = () => (work.request.hypotheses ?? known.hypotheses).map(({ name }) => name).filter(Boolean);

/** What a null may be measured in, where there is a choice. */
function unitsOnOffer() {
  const { data } = work.request;
  const study = (data.type === "pooled" ? data.studies?.[0] : (known.answer?.data ?? data)) ?? {};
  if (["mann_whitney", "signed_rank"].includes(study.type)) return ["sd"];
  if (study.type === "t_test") return work.tab === "batch" || study.mean1 != null || study.x ? ["sd", "raw"] : [];
  const isRatio = study.ratio != null || study.type === "two_rates" || study.measure === "log_odds_ratio";
  return isRatio || (study.type === "two_proportions" && !study.measure) ? ["log", "raw"] : [];
}

function testFields(place, schema, only) {
  const { data, test } = work.request;
  const [units, pairs] = [unitsOnOffer(), factorsOf().filter((name) => levelsOf(name).length <= MOST_LEVELS_IN_PAIRS)];
  const isUnsigned = work.form === "p" || data.sign_known === false || known.answer?.data.sign_known === false;
  const { type, ratio, measure } = known.answer?.data ?? data;
  const needsNumber =
    (type === "estimate" && ratio == null) || measure === "risk_difference" || (type === "meta_analysis" && !measure);
  const refused = [
    test.prior && "scale",
    !units.length && "units",
    !pairs.length && "pairs",
    isUnsigned && "alternative",
    // The answer has a scale for each kind of term that the formula has.
    ...(needsFormula(data.type) && known.test
      ? only.filter((key) => key.endsWith("scale") && !(key in known.test))
      : []),
    known.hypotheses.length > 2 && testedType() !== "meta_analysis" && "prior_odds",
  ];
  const choose = (value) => {
    delete work.request.compare;
    place.within("pairs").set(value, true);
  };
  const each = {
    alternative: { description: "Where H1 says that the effect lies." },
    scale: needsNumber
      ? {
          draw: (own) =>
            typed(own, {
              title: "Prior scale",
              description: "The size of effect that you would expect, in the data's units.",
            }),
        }
      : schema.properties.scale?.anyOf && {
          description: "A number, or medium, wide or ultrawide. A wider prior expects larger effects.",
        },
    prior: { blank: "The usual one", families: familiesFor },
    units: { among: units, description: "What the null value and the null interval are measured in." },
    keep: { draw: (own, about) => ticked(own, about, termsOf()) },
    pairs: { draw: (own, about) => chosen(own, about, asOptions(pairs), { blank: "None", choose }) },
  };
  // A prior of one's own has its own scale.
  const scaleName = () => (test.prior ? "scale of own prior" : "usual scale");
  const drawnScale = scaleName();
  const onPrior = (redraw, pointer) => {
    if (pointer === "/test/prior") swap(test, ["scale"], drawnScale, scaleName());
    place.changed(redraw, pointer);
  };
  const offered = only
    .filter((key) => !refused.includes(key))
    .toSorted((a, b) => (a === "prior_odds") - (b === "prior_odds"));
  const own = new Place(work.request, "test", "", onPrior);
  return el(
    "div",
    { "data-pointer": "/test" },
    fields(own, schema, { only: offered, pinned: ["alternative", "scale", "pairs"], each }),
  );
}

function constraint(place, schema) {
  const own = place.value;
  if (!schema.properties.term)
    return ranked(place.within("increasing"), { title: "Order" }, listOf(work.request.data.labels));
  if (own.slopes) return el("p", {}, `The standardised slopes rise in the order ${listOf(own.slopes).join(", ")}.`);
  const levels = levelsOf(own.term);
  const kind = ["equal", "sign"].find((key) => key in own) ?? "increasing";
  const reset = (term, key) =>
    place.set(recall(place, [own.term, kind], [term, key]) ?? { term, [key]: key === "sign" ? "positive" : [] }, true);
  const kinds = [
    ["increasing", "Its levels are in order"],
    ["equal", "Some levels are equal"],
  ];
  const chooseTerm = (term) => reset(term, levelsOf(term).length ? "increasing" : "sign");
  return el(
    "div",
    { class: "fields" },
    chosen(place.within("term"), { title: "Term" }, asOptions(termsOf().filter((term) => !term.includes(":"))), {
      choose: chooseTerm,
    }),
    own.term &&
      (kind === "sign"
        ? field(place.within("sign"), schema.properties.sign, { required: true })
        : [
            chosen({ pointer: `${place.pointer}-kind`, value: kind }, { title: "Claim" }, kinds, {
              choose: (key) => reset(own.term, key),
            }),
            (kind === "equal" ? ticked : ranked)(
              place.within(kind),
              { title: schema.properties[kind].title },
              levels,
              [],
            ),
          ]),
  );
}

/** Comparisons and targets follow a hypothesis that is renamed. */
function rename(old, name = "") {
  const follow = (value = "") =>
    Array.isArray(value) ? value.map((each) => follow(each)) : value === (old ?? "") ? name : value;
  for (const pair of listOf(work.request.compare))
    for (const side of Object.keys(pair)) pair[side] = follow(pair[side]);
  const { target = {} } = work.options.design;
  for (const key of ["truth", "favors"]) if (key in target) target[key] = follow(target[key]);
}

function dropComparisonsOf({ name }) {
  const { request } = work;
  const kept = listOf(request.compare).filter((pair) => !Object.values(pair).flat().includes(name));
  request.compare = kept.length ? kept : undefined;
}

function ownHypotheses(place, schema) {
  const { constraints, terms } = schema.properties;
  const each = {
    name: { description: "", onSet: rename },
    prior_weight: { description: "" },
    prior: { families: familiesFor },
    heterogeneity: { blank: "None: one fixed effect", families: (type) => familiesFor(type, "heterogeneity") },
    terms: { description: "With none, it is the null model.", draw: (own, about) => ticked(own, about, termsOf(), []) },
    constraints: { noun: "constraint", item: (own) => constraint(own, resolve(resolve(constraints).items)) },
  };
  const canOrder = terms || work.request.data.labels;
  return field(
    place,
    { ...EVIDENCE.hypotheses, items: schema },
    {
      title: "",
      description: "",
      required: true,
      noun: "hypothesis",
      nameOf: (number) => `H${number}`,
      first: () => (terms ? { terms: [] } : {}),
      onRemove: dropComparisonsOf,
      only: Object.keys(schema.properties).filter((key) => key !== "constraints" || canOrder),
      pinned: Object.keys(schema.properties),
      each,
    },
  );
}

/** The usual test, spelled out. Of more models than a request may name, the null and the most probable are kept. */
function firstOwn(schema, kept) {
  const { answer } = known;
  const { test, compare } = work.request;
  const own = { test: Object.fromEntries(kept.filter((key) => key in test).map((key) => [key, test[key]])) };
  if (!answer) return { ...own, hypotheses: [{ name: "H0" }, { name: "H1" }] };
  const [first, ...others] = answer.hypotheses;
  const best = others
    .toSorted((a, b) => b.posterior_probability - a.posterior_probability)
    .slice(0, EVIDENCE.hypotheses.maxItems - 1);
  const count = answer.models_considered ?? answer.hypotheses.length;
  if (best.length + 1 < count)
    work.notes = [
      `You can name ${best.length + 1} hypotheses. Of the ${count} models, these are the null and the most probable. “Usual test” weighs them all.`,
    ];
  const isUsual = answer.comparisons.every(({ denominator }) => denominator === first.name);
  const pairs = isUsual
    ? undefined
    : answer.comparisons.map(({ numerator, denominator }) => ({ numerator, denominator }));
  const hypotheses = spelledOut(
    [first, ...others.filter((each) => best.includes(each))],
    Object.keys(schema.properties),
  );
  return { ...own, hypotheses, compare: structuredClone(compare) ?? pairs };
}

/** Priors are drawn. Other hypotheses are said. */
function usualInWords() {
  const { hypotheses, answer } = known;
  if (hasPriors() || !hypotheses.length) return null;
  if (hypotheses.length > 2)
    return hint(`It weighs ${(answer?.models_considered ?? hypotheses.length).toLocaleString("en-US")} models.`);
  return el(
    "div",
    {},
    hypotheses.map(({ name, description }) => hint(`${name}: ${description}`)),
  );
}

export function drawHypotheses(changed) {
  const { request } = work;
  const kind = dataKind(testedType());
  const testSchema = resolve({ $ref: kind["x-test"] });
  const schema = kind["x-hypothesis"] && resolve({ $ref: kind["x-hypothesis"] });
  const beside = kind["x-test-fields-beside-hypotheses"];
  const mode = request.hypotheses ? "own" : "usual";
  const place = (key) => new Place(request, key, "", changed);

  const choose = (next) => {
    work.notes = [];
    const keys = ["test", "hypotheses", "compare"];
    // A null value in raw units shows in no prior: the service has moved it into the data's `mu`.
    const mu = next === "own" && request.test.units === "raw" ? known.answer?.data.mu : undefined;
    swap(request, keys, mode, next, next === "own" ? firstOwn(schema, beside) : { test: {} });
    if (mu != null) swap(request.data, ["mu"], "usual mu", "own mu", { mu });
    else if (next === "usual" && request.test.units === "raw") swap(request.data, ["mu"], "own mu", "usual mu");
    changed(true);
  };
  const side = { draw: (own, about) => oneOrMore(own, about, hypothesisNames()) };
  fill(
    byId("hypotheses"),
    el(
      "div",
      { class: "heading" },
      el("h2", {}, "Hypotheses"),
      schema &&
        switcher(
          "mode",
          "Hypotheses",
          [
            ["usual", "Usual test"],
            ["own", "My own"],
          ],
          mode,
          choose,
        ),
    ),
    el(
      "div",
      { class: "stack" },
      mode === "usual" && usualInWords(),
      mode === "own" && schema && ownHypotheses(place("hypotheses"), schema),
      testFields(place("test"), testSchema, mode === "own" ? beside : Object.keys(testSchema.properties)),
      el("div", { id: "sketches" }),
      field(place("compare"), EVIDENCE.compare, {
        noun: "comparison",
        description: "The first leads the result.",
        first: () => (request.compare ? {} : { ...known.answer?.comparison }),
        each: { numerator: side, denominator: side },
      }),
    ),
  );
}
