// What each analysis asks for, beyond the data and the hypotheses.

import { button, el, switcher } from "../core/dom.js";
import { inTurn, listOf, merged, put, setIn, unlessEmpty, update } from "../core/json.js";
import { Place } from "../core/place.js";
import { edit } from "../core/store.js";
import { dataKind, named, requestOf, variant } from "../spec.js";
import { knownOf, testedType } from "../state/evidence.js";
import {
  followsData,
  hasEffects,
  hasPriors,
  openTab,
  optionsOf,
  SETTINGS,
  truthsOf,
  variedPrior,
} from "../state/requests.js";
import { dataOf } from "../state/table.js";
import { familiesFor, levelsOf, termsOf } from "../state/vocabulary.js";
import { columnOf, rowsTable } from "../tables/grids.js";
import { spaced } from "../words.js";
import { asOptions, chosen, group, ticked, typed } from "./controls.js";
import { innerData } from "./data.js";
import { field, fields, list } from "./form.js";

const USE_EARLIER_DATA = { type: "boolean", default: true, title: "Use the earlier data" };
const GOALS = [
  ["chances", "Chances at this size"],
  ["target", "Find the sample size"],
  ["looks", "Stop early"],
];

export const earlierDataSwitch = (state, tab) =>
  state.request.given && field(new Place(state, ["options", tab]).within("use_earlier_data"), USE_EARLIER_DATA);

function contrast(place) {
  const { value: own, state } = place;
  const weights = place.within("weights");
  const choose = (term) =>
    place.set({ name: own.name, term, weights: weights.recall(term) ?? {} }, weights.shelve(own.term));
  const each = levelsOf(state, own.term).map((level) =>
    typed(weights.within(level), { title: level }, { placeholder: "0" }),
  );
  return el(
    "div",
    { class: "fields" },
    field(place.within("name"), named("Contrast").properties.name),
    chosen(
      place.within("term"),
      { title: "Term" },
      asOptions(termsOf(state).filter((term) => levelsOf(state, term).length)),
      { choose },
    ),
    own.term &&
      group(weights, { title: "Weights", description: "They sum to 0." }, el("div", { class: "fields narrow" }, each)),
  );
}

function posterior({ state }) {
  if (!hasEffects(state)) return { only: ["level", ...(hasPriors(state) ? ["at"] : [])], pinned: ["level"] };
  const terms = {
    title: "Terms in the model",
    description: "With none ticked, it has them all.",
    draw: (place, schema) => ticked(place, schema, termsOf(state)),
  };
  const contrasts = {
    noun: "contrast",
    description: "",
    nameOf: (number) => `contrast ${number + 1}`,
    first: () => ({ weights: {} }),
    item: contrast,
  };
  const hasLevels = termsOf(state).some((term) => levelsOf(state, term).length);
  return {
    only: ["level", "terms", ...(hasLevels ? ["contrasts"] : [])],
    pinned: ["level", "terms", "contrasts"],
    each: { terms, contrasts },
  };
}

function vary(place) {
  const { state } = place;
  const { names = [], hypothesis, numbers } = variedPrior(state);
  const stored = place.value ?? {};
  const isStale = stored.field && knownOf(state).answer && hypothesis && !(stored.field in numbers);
  // A range for a number that the prior no longer has is neither shown nor sent.
  const withoutStale = isStale ? place.put(undefined) : (same) => same;
  const own = new Place(withoutStale(state), place.path, place.pointer, (change) =>
    inTurn(withoutStale, change, update(place.path, unlessEmpty)),
  );
  const keys = Object.keys(numbers).map((key) => [
    key,
    spaced(key)
      .replace(/components\/(\d+)/, (_, at) => `part ${Number(at) + 1}`)
      .replaceAll("/", ": "),
  ]);
  // A range belongs to the number that it was typed for.
  const pick = (key) => (value) => {
    const next = merged({ hypothesis: own.value?.hypothesis }, { [key]: value });
    const [from, to] = [own.value ?? {}, next].map((each) => [each.hypothesis, each.field]);
    own.set(own.recall(to) ?? next, own.shelve(from));
  };
  const each = {
    hypothesis: {
      draw: (at) =>
        chosen(at, { title: "Prior to vary" }, asOptions(names), {
          blank: `${hypothesis} (default)`,
          choose: pick("hypothesis"),
        }),
    },
    field: {
      draw: (at, { title }) => chosen(at, { title }, keys, { blank: "Its scale or shape", choose: pick("field") }),
    },
    from: { title: "Vary from", description: "Empty for the usual range." },
    to: { description: "" },
  };
  const only = [...(names.length > 1 ? ["hypothesis"] : []), ...(keys.length > 1 ? ["field"] : []), "from", "to"];
  return el(
    "div",
    { class: only.length > 2 ? "wide" : "double", "data-pointer": "/vary" },
    fields(own, named("Vary"), { only, pinned: only, each }),
  );
}

function looks(place, schema) {
  const data = dataOf(place.state);
  const { properties } = dataKind(data.type);
  const about = {
    ...schema,
    title: "Earlier looks",
    description: "Oldest first. Your data, on this page, are the last look.",
  };
  const all = [data, ...listOf(place.value)];
  if (
    data.type === "reported" ||
    all.some((look) => Object.values(look).some((value) => typeof value === "object" && value))
  )
    return list(place, about, { noun: "an earlier look", first: () => blankLike(data), item: innerData });
  const isColumn = (key) =>
    all.some((look) => typeof look[key] === "number" && (look !== data || !SETTINGS.includes(key)));
  return rowsTable(
    place,
    about,
    Object.keys(properties)
      .filter(isColumn)
      .map((key) => columnOf(key, properties[key])),
    "look",
  );
}

/** The same layout and settings, with none of the numbers. */
function blankLike(data) {
  const isLayout = ([key, value]) =>
    key !== "text" &&
    (typeof value === "string" || ["factors", "variables", "labels", "expected", ...SETTINGS].includes(key));
  return Object.fromEntries(Object.entries(data).filter(isLayout));
}

/** The study follows the data until the user edits it. */
function study(place, follows) {
  const schema = variant(named("Study"), place.value?.type);
  if (!schema) return null;
  const follow = () => edit(place.parent.within("follows_data").put(true));
  const description = follows ? "As in your data. Change it to plan another." : "";
  return group(
    place,
    { title: "The study", description },
    fields(place, schema, { pinned: ["n2", "exposure", "df"] }),
    !follows && button("Take it from the data again", follow, { class: "quiet" }),
  );
}

function truth(place) {
  const { state } = place;
  const isPoint = place.value.prior?.type === "point";
  const { prior, name } = named("Truth").properties;
  const giveAs = (text, from, to, first) =>
    button(text, () => place.edit(place.swap(["prior", "treatment_rate"], from, to, first)), { class: "quiet start" });
  if (!place.value.prior) {
    const description = "The rate that you expect, such as 0.12. It is compared with the control rate.";
    return el(
      "div",
      { class: "fields truth" },
      typed(place.within("treatment_rate"), { title: "True treatment rate", description }, { size: "double" }),
      place.value.name != null && field(place.within("name"), name),
      giveAs("Give a log odds ratio", "rate", "prior", { prior: { type: "point" } }),
    );
  }
  const about = {
    title: `True ${knownOf(state).answer?.parameter ?? "effect"}`,
    description: "The value that you expect, or the smallest that matters.",
  };
  return el(
    "div",
    { class: "fields truth" },
    isPoint
      ? typed(place.within("prior").within("value"), about, { size: "double" })
      : field(place.within("prior"), prior, { required: true, families: (type) => familiesFor(state, type) }),
    place.value.name != null && field(place.within("name"), name),
    isPoint &&
      button("Make it uncertain", () => place.within("prior").set({ type: "normal", mean: place.value.prior.value }), {
        class: "quiet start",
      }),
    testedType(state) === "two_proportions" && giveAs("Give a rate", "prior", "rate"),
  );
}

function target(place) {
  const { state } = place;
  const { numerator, denominator } = knownOf(state).answer?.comparison ?? {};
  const { own, all } = truthsOf(state);
  const pick = (names, blank) => ({ draw: (at, { title }) => chosen(at, { title }, asOptions(names), { blank }) });
  const each = {
    probability: { description: "Of compelling evidence, such as 0.8." },
    truth: pick(
      all.slice(0, -1).map(({ name }) => name),
      own.length ? "The last effect above" : numerator,
    ),
    favors: pick(listOf(denominator), numerator),
  };
  return group(place, {}, fields(place, named("Target"), { only: ["probability", "favors", "truth"], each }));
}

function design(place, follows) {
  const options = place.value;
  const goal = options.target ? "target" : "looks" in options ? "looks" : "chances";
  const [size] = variant(named("Study"), options.study?.type)?.["x-sizes"] ?? [];
  const first = () => (testedType(place.state) === "two_proportions" ? {} : { prior: { type: "point" } });
  const choose = (next) => {
    const whole = options.study?.[size];
    const steps = [...new Set([1, 2, 3, 4].map((step) => Math.min(Math.ceil((whole * step) / 4), whole)))];
    const firsts = { target: { target: { probability: 0.8 } }, looks: { looks: steps } };
    const needsTruth = next === "target" && !options.truths;
    place.edit(
      inTurn(
        place.swap(["target", "looks"], `goal ${goal}`, `goal ${next}`, firsts[next]),
        needsTruth && place.within("truths").put([first()]),
      ),
    );
  };
  const only = ["study", "truths", ...(goal === "chances" ? [] : [goal]), "threshold"];
  const sizeTitle = size && variant(named("Study"), options.study.type).properties[size].title.toLowerCase();
  return {
    before: switcher(
      "goal",
      "What to plan",
      GOALS.filter(([name]) => name !== "looks" || size),
      goal,
      choose,
    ),
    only,
    pinned: only,
    each: {
      study: { draw: (own) => study(own, follows) },
      truths: { title: "Effects to plan for", description: "", noun: "an effect size", first, item: truth },
      target: { draw: target },
      looks: {
        title: `Look at these values of the ${sizeTitle}`,
        description: "It stops at the first compelling look. The last is the whole study.",
      },
    },
  };
}

const OFFERS = {
  evidence: () => ({ only: [] }),
  posterior,
  robustness: () => ({ only: ["vary", "threshold"], pinned: ["vary", "threshold"], each: { vary: { draw: vary } } }),
  sequential: ({ state }) => {
    const only = ["looks", "threshold", ...(dataKind(testedType(state))["x-additive"] ? ["cumulative"] : [])];
    const cumulative = { description: "Choose No if each holds only its own new counts." };
    return { only, pinned: only, each: { looks: { draw: looks }, cumulative } };
  },
  predictions: ({ state }, follows) => ({
    only: ["study", "observed", ...(testedType(state) === "t_test" ? ["statistic"] : []), "outcomes"],
    pinned: ["observed"],
    each: { study: { draw: (own) => study(own, follows) } },
  }),
  design,
};

export function optionsForm(state) {
  const [tab, follows, options] = [openTab(state), followsData(state), optionsOf(state)];
  const path = ["options", tab];
  // The first edit of a study that came from the data makes it the user's own.
  const wrap = (change, { pointer }) => {
    if (!follows || !/^\/(study|observed|statistic)/.test(pointer)) return change;
    // An outcome belongs to the study and the statistic that gave it.
    return inTurn(put(path, merged(options, { follows_data: undefined, observed: undefined })), change);
  };
  const place = new Place(setIn(state, path, options), path, "", wrap);
  const { before, only, pinned, each } = OFFERS[tab](place, follows);
  const earlier = tab === "sequential" && earlierDataSwitch(state, tab);
  const offer = { only, pinned, each: { level: { description: "" }, threshold: { description: "" }, ...each } };
  return (
    only.length > 0 && [
      before,
      fields(place, requestOf(tab), offer),
      earlier && el("div", { class: "fields" }, earlier),
    ]
  );
}
