// The hypotheses: the usual test with its settings, or the user's own; and which of them to compare.

import { el, hint, switcher } from "../core/dom.js";
import { inTurn, listOf, mapped, picked, put, unlessEmpty, update } from "../core/json.js";
import { requestPlace } from "../core/place.js";
import { edit } from "../core/store.js";
import { dataKind, needsFormula, requestOf, resolve } from "../spec.js";
import { knownOf, testedType } from "../state/evidence.js";
import { hasPriors, spelledOut } from "../state/requests.js";
import { factorsOf, familiesFor, levelsOf, termsOf } from "../state/vocabulary.js";
import { asOptions, chosen, oneOrMore, ranked, ticked, typed } from "./controls.js";
import { field, fields } from "./form.js";
import { sketchesOf } from "./sketch.js";

const EVIDENCE = requestOf("evidence").properties;
const MOST_LEVELS_IN_PAIRS = 6;

const hypothesisNames = (state) =>
  (state.request.hypotheses ?? knownOf(state).hypotheses).map(({ name }) => name).filter(Boolean);

/** What a null may be measured in, where there is a choice. */
function unitsOnOffer(state) {
  const { data } = state.request;
  const study = (data.type === "pooled" ? data.studies?.[0] : (knownOf(state).answer?.data ?? data)) ?? {};
  if (["mann_whitney", "signed_rank"].includes(study.type)) return ["sd"];
  if (study.type === "t_test")
    return state.tab === "batch" || study.mean1 != null || study.x || data.formula ? ["sd", "raw"] : [];
  const isRatio = study.ratio != null || study.type === "two_rates" || study.measure === "log_odds_ratio";
  return isRatio || (study.type === "two_proportions" && !study.measure) ? ["log", "raw"] : [];
}

function testFields(place, schema, only) {
  const { state } = place;
  const { data, test } = state.request;
  const known = knownOf(state);
  const [units, pairs] = [
    unitsOnOffer(state),
    factorsOf(state).filter((name) => levelsOf(state, name).length <= MOST_LEVELS_IN_PAIRS),
  ];
  const isUnsigned = state.form === "p" || data.sign_known === false || known.answer?.data.sign_known === false;
  const { type, ratio, measure } = known.answer?.data ?? data;
  const needsNumber =
    (type === "estimate" && ratio == null) || measure === "risk_difference" || (type === "meta_analysis" && !measure);
  const hasOwnUnit = !measure || measure === "mean_difference";
  const refused = [
    test.prior && "scale",
    !units.length && "units",
    !pairs.length && "pairs",
    isUnsigned && "alternative",
    !hasOwnUnit && "unit",
    !data.moderators && "moderator_scale",
    // The answer has a scale for each kind of term that the formula has.
    ...(needsFormula(data.type) && known.answer?.test
      ? only.filter((key) => key.endsWith("scale") && !(key in known.answer.test))
      : []),
    known.hypotheses.length > 2 && testedType(state) !== "meta_analysis" && "prior_odds",
  ];
  const choose = (value) => place.within("pairs").set(value, put(["request", "compare"], undefined));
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
    unit: { description: "A typical standard deviation of the outcome, which scales the usual priors." },
    prior: { blank: "The usual one", families: (type) => familiesFor(state, type) },
    units: { among: units, description: "What the null value and the null interval are measured in." },
    keep: { draw: (own, about) => ticked(own, about, termsOf(state)) },
    pairs: { draw: (own, about) => chosen(own, about, asOptions(pairs), { blank: "None", choose }) },
  };
  // A prior of one's own has its own scale.
  const swapScale = (next) => {
    const [from, to] = [test, next.request.test].map(({ prior }) => (prior ? "own prior" : "usual prior"));
    return from === to ? next : place.swap(["scale"], from, to)(next);
  };
  const offered = only
    .filter((key) => !refused.includes(key))
    .toSorted((a, b) => (a === "prior_odds") - (b === "prior_odds"));
  const own = place.wrapped((change) => inTurn(change, swapScale));
  return el(
    "div",
    { "data-pointer": "/test" },
    fields(own, schema, { only: offered, pinned: ["alternative", "scale", "pairs", "unit"], each }),
  );
}

function constraint(place, schema) {
  const { value: own, state } = place;
  if (!schema.properties.term)
    return ranked(place.within("increasing"), { title: "Order" }, listOf(state.request.data.labels));
  if (own.slopes) return el("p", {}, `The standardised slopes rise in the order ${listOf(own.slopes).join(", ")}.`);
  const levels = levelsOf(state, own.term);
  const kind = ["equal", "sign"].find((key) => key in own) ?? "increasing";
  const reset = (term, key) =>
    place.set(
      place.recall([term, key]) ?? { term, [key]: key === "sign" ? "positive" : [] },
      place.shelve([own.term, kind]),
    );
  const kinds = [
    ["increasing", "Its levels are in order"],
    ["equal", "Some levels are equal"],
  ];
  const chooseTerm = (term) => reset(term, levelsOf(state, term).length ? "increasing" : "sign");
  return el(
    "div",
    { class: "fields" },
    chosen(place.within("term"), { title: "Term" }, asOptions(termsOf(state).filter((term) => !term.includes(":"))), {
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

/**
 * Comparisons and targets follow a hypothesis that is renamed. On its way a name may be blank, or another's. They then
 * wait under the last name that was its own.
 */
const rename = (place) => (name) => {
  const old = place.draft("last own", ({ typed }) => typed)?.name ?? place.value;
  const isShared = place.parent.parent.value.some((each, at) => at !== place.parent.key && each.name === name);
  if (!name || isShared) return inTurn(place.put(name), place.putDraft("last own", { typed: name, name: old }));
  const follow = (value) => (Array.isArray(value) ? value.map(follow) : old != null && value === old ? name : value);
  return inTurn(
    place.put(name),
    place.putDraft("last own", undefined),
    update(["request", "compare"], (pairs) => pairs?.map((pair) => mapped(pair, follow))),
    update(["options", "design", "target"], (target) => target && mapped(target, follow)),
  );
};

const dropComparisonsOf = ({ name }) =>
  update(["request", "compare"], (pairs) =>
    unlessEmpty(pairs?.filter((pair) => !Object.values(pair).flat().includes(name))),
  );

function ownHypotheses(place, schema, sketches) {
  const { state } = place;
  const { constraints, terms } = schema.properties;
  const each = {
    name: { description: "", write: rename },
    prior_weight: { description: "" },
    prior: { families: (type) => familiesFor(state, type) },
    heterogeneity: { blank: "None: one fixed effect", families: (type) => familiesFor(state, type, "heterogeneity") },
    terms: {
      description: "With none, it is the null model.",
      draw: (own, about) => ticked(own, about, termsOf(state), []),
    },
    constraints: { noun: "constraint", item: (own) => constraint(own, resolve(resolve(constraints).items)) },
  };
  const canOrder = terms || state.request.data.labels;
  const only = Object.keys(schema.properties).filter((key) => key !== "constraints" || canOrder);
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
      item: (own, at) => [fields(own, schema, { only, pinned: only, each }), sketches[at]?.drawing],
    },
  );
}

/** The usual test, spelled out. Of more models than a request may name, the null and the most probable are kept. */
function firstOwn(state, schema, kept) {
  const { answer } = knownOf(state);
  const { test, compare } = state.request;
  const own = { test: picked(test, kept) };
  if (!answer) return { request: { ...own, hypotheses: [{ name: "H0" }, { name: "H1" }] } };
  const [first, ...others] = answer.hypotheses;
  const best = others
    .toSorted((a, b) => b.posterior_probability - a.posterior_probability)
    .slice(0, EVIDENCE.hypotheses.maxItems - 1);
  const count = answer.models_considered ?? answer.hypotheses.length;
  const note = `You can name ${best.length + 1} hypotheses. Of the ${count} models, these are the null and the most probable. “Usual test” weighs them all.`;
  const isUsual = answer.comparisons.every(({ denominator }) => denominator === first.name);
  const pairs = isUsual
    ? undefined
    : answer.comparisons.map(({ numerator, denominator }) => ({ numerator, denominator }));
  const hypotheses = spelledOut(
    [first, ...others.filter((each) => best.includes(each))],
    Object.keys(schema.properties),
  );
  return { request: { ...own, hypotheses, compare: compare ?? pairs }, notes: best.length + 1 < count ? [note] : [] };
}

/** Priors are drawn. Other hypotheses are said. */
function usualInWords(state) {
  const { hypotheses, answer } = knownOf(state);
  if (hasPriors(state) || !hypotheses.length) return null;
  if (hypotheses.length > 2)
    return hint(`It weighs ${(answer?.models_considered ?? hypotheses.length).toLocaleString("en-US")} models.`);
  return el(
    "div",
    {},
    hypotheses.map(({ name, description }) => hint(`${name}: ${description}`)),
  );
}

function chooseMode(state, mode, schema, beside) {
  const [place, isOwn] = [requestPlace(state), mode === "own"];
  const { request, notes = [] } = isOwn ? firstOwn(state, schema, beside) : { request: { test: {} } };
  const left = isOwn ? "usual" : "own";
  // A null value in raw units shows in no prior: the service has moved it into the data's `mu`.
  const usualTest = isOwn ? state.request.test : place.recall("usual")?.test;
  const mu = isOwn ? knownOf(state).answer?.data.mu : undefined;
  return inTurn(
    place.swap(["test", "hypotheses", "compare"], left, mode, request),
    usualTest?.units === "raw" && (mu != null || !isOwn) && place.within("data").swap(["mu"], left, mode, { mu }),
    put(["notes"], place.recall(mode) ? [] : notes),
  );
}

export function hypothesesCard(state) {
  const { request } = state;
  const [kind, known, sketches] = [dataKind(testedType(state)), knownOf(state), sketchesOf(state)];
  const testSchema = resolve({ $ref: kind["x-test"] });
  const schema = kind["x-hypothesis"] && resolve({ $ref: kind["x-hypothesis"] });
  const beside = kind["x-test-fields-beside-hypotheses"];
  const isOwn = Boolean(request.hypotheses);
  const place = (key) => requestPlace(state).within(key);
  // "My own" spells out the answer, and so has to wait for it.
  const modes = [
    ["usual", "Usual test"],
    ["own", "My own", { disabled: !isOwn && known.isPending }],
  ];
  const choose = (mode) => edit(chooseMode(state, mode, schema, beside));
  const side = { draw: (own, about) => oneOrMore(own, about, hypothesisNames(state)) };
  const titled = ({ name, drawing }) => el("div", {}, hint(`${name}'s prior`), drawing);
  return [
    el(
      "div",
      { class: "heading" },
      el("h2", {}, "Hypotheses"),
      schema && switcher("mode", "Hypotheses", modes, isOwn ? "own" : "usual", choose),
    ),
    el(
      "div",
      { class: "stack" },
      isOwn ? schema && ownHypotheses(place("hypotheses"), schema, sketches) : usualInWords(state),
      testFields(place("test"), testSchema, isOwn ? beside : Object.keys(testSchema.properties)),
      el("div", { id: "sketches" }, !isOwn && sketches.map(titled)),
      field(place("compare"), EVIDENCE.compare, {
        noun: "comparison",
        description: "The first leads the result.",
        first: () => (request.compare ? {} : { ...known.answer?.comparison }),
        each: { numerator: side, denominator: side },
      }),
    ),
  ];
}
