// What each analysis asks for, beyond the data and the hypotheses.

import { asOptions, chosen, group, listOf, Place, ticked, typed } from "./controls.js";
import { innerData } from "./data.js";
import { button, byId, el, fill, switcher } from "../dom.js";
import { field, fields, list } from "./form.js";
import { columnOf, rowsTable } from "./grids.js";
import { hasEffects, hasPriors, openTab, SETTINGS, truthsOf, variedPrior } from "../state/requests.js";
import { dataKind, named, requestOf, variant } from "../spec.js";
import { known, recall, swap, testedType, work } from "../state/state.js";
import { familiesFor, levelsOf, termsOf } from "../state/vocabulary.js";
import { spaced } from "../words.js";

const USE_EARLIER_DATA = { type: "boolean", default: true, title: "Use the earlier data" };
const GOALS = [
  ["chances", "Chances at this size"],
  ["target", "Find the sample size"],
  ["looks", "Stop early"],
];

export const earlierDataSwitch = (tab, changed) =>
  work.request.given && field(new Place(work.options[tab], "use_earlier_data", "", changed), USE_EARLIER_DATA);

function contrast(place) {
  const own = place.value;
  const weights = new Place(own, "weights", place.pointer, place.changed);
  const choose = (term) => place.set({ name: own.name, term, weights: recall(weights, own.term, term) ?? {} }, true);
  const each = levelsOf(own.term).map((level) => typed(weights.within(level), { title: level }, { placeholder: "0" }));
  return el(
    "div",
    { class: "fields" },
    field(place.within("name"), named("Contrast").properties.name),
    chosen(place.within("term"), { title: "Term" }, asOptions(termsOf().filter((term) => levelsOf(term).length)), {
      choose,
    }),
    own.term &&
      group(weights, { title: "Weights", description: "They sum to 0." }, el("div", { class: "fields narrow" }, each)),
  );
}

function posterior() {
  if (!hasEffects()) return { only: ["level", ...(hasPriors() ? ["at"] : [])], pinned: ["level"] };
  const terms = {
    title: "Terms in the model",
    description: "With none ticked, it has them all.",
    draw: (place, schema) => ticked(place, schema, termsOf()),
  };
  const contrasts = {
    noun: "contrast",
    description: "",
    nameOf: (number) => `contrast ${number + 1}`,
    first: () => ({ weights: {} }),
    item: contrast,
  };
  const hasLevels = termsOf().some((term) => levelsOf(term).length);
  return {
    only: ["level", "terms", ...(hasLevels ? ["contrasts"] : [])],
    pinned: ["level", "terms", "contrasts"],
    each: { terms, contrasts },
  };
}

function vary(place) {
  const { names = [], hypothesis, numbers } = variedPrior();
  const stored = place.value ?? {};
  const isStale = stored.field && known.answer && hypothesis && !(stored.field in numbers);
  const draft = { vary: isStale ? {} : { ...stored } };
  const own = new Place(draft, "vary", "", (redraw, pointer) => {
    place.owner.vary = Object.keys(draft.vary).length ? draft.vary : undefined;
    place.changed(redraw, pointer);
  });
  const keys = Object.keys(numbers).map((key) => [
    key,
    spaced(key)
      .replace(/components\/(\d+)/, (_, at) => `part ${Number(at) + 1}`)
      .replaceAll("/", ": "),
  ]);
  // A range belongs to the number that it was typed for.
  const pick = (key) => (value) => {
    const next = { hypothesis: draft.vary.hypothesis, [key]: value };
    const [from, to] = [draft.vary, next].map((each) => [each.hypothesis, each.field]);
    own.set(recall(own, from, to) ?? next, true);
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
  const { data } = work.request;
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
  return structuredClone(Object.fromEntries(Object.entries(data).filter(isLayout)));
}

/** The study follows the data until the user edits it. */
function study(place) {
  const options = place.owner;
  const schema = variant(named("Study"), place.value?.type);
  if (!schema) return null;
  const follow = () => {
    options.follows_data = true;
    place.changed(true);
  };
  const description = options.follows_data ? "As in your data. Change it to plan another." : "";
  return group(
    place,
    { title: "The study", description },
    fields(place, schema, { pinned: ["n2", "exposure", "df"] }),
    !options.follows_data && button("Take it from the data again", follow, { class: "quiet" }),
  );
}

function truth(place) {
  const isPoint = place.value.prior?.type === "point";
  const { prior, name } = named("Truth").properties;
  const about = {
    title: `True ${known.answer?.parameter ?? "effect"}`,
    description: "The value that you expect, or the smallest that matters.",
  };
  return el(
    "div",
    { class: "fields truth" },
    isPoint
      ? typed(place.within("prior").within("value"), about, { size: "double" })
      : field(place.within("prior"), prior, { required: true, families: familiesFor }),
    place.value.name != null && field(place.within("name"), name),
    isPoint &&
      button(
        "Make it uncertain",
        () => place.within("prior").set({ type: "normal", mean: place.value.prior.value }, true),
        { class: "quiet start" },
      ),
  );
}

function target(place) {
  const { numerator, denominator } = known.answer?.comparison ?? {};
  const { own, all } = truthsOf();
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

function design(options, changed) {
  const goal = options.target ? "target" : "looks" in options ? "looks" : "chances";
  const [size] = variant(named("Study"), options.study?.type)?.["x-sizes"] ?? [];
  const first = () => ({ prior: { type: "point" } });
  const choose = (next) => {
    const whole = options.study?.[size];
    const steps = [...new Set([1, 2, 3, 4].map((step) => Math.min(Math.ceil((whole * step) / 4), whole)))];
    const firsts = { target: { target: { probability: 0.8 } }, looks: { looks: steps } };
    swap(options, ["target", "looks"], `goal ${goal}`, `goal ${next}`, firsts[next]);
    if (next === "target") options.truths ??= [first()];
    changed(true);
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
      study: { draw: study },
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
  sequential: () => {
    const only = ["looks", "threshold", ...(dataKind(testedType())["x-additive"] ? ["cumulative"] : [])];
    const cumulative = { description: "Choose No if each holds only its own new counts." };
    return { only, pinned: only, each: { looks: { draw: looks }, cumulative } };
  },
  predictions: () => ({
    only: ["study", "observed", ...(testedType() === "t_test" ? ["statistic"] : []), "outcomes"],
    pinned: ["observed"],
    each: { study: { draw: study } },
  }),
  design,
};

export function drawOptions(changed) {
  const tab = openTab();
  const options = work.options[tab];
  const edited = (redraw, pointer = "") => {
    const leavesData = options.follows_data && /^\/(study|observed|statistic)/.test(pointer);
    if (leavesData) delete options.follows_data;
    // An outcome belongs to the study and the statistic that gave it.
    if (leavesData && pointer !== "/observed") delete options.observed;
    changed(redraw || (leavesData && "keep text"), pointer);
  };
  const { before, ...offer } = OFFERS[tab](options, changed);
  offer.each = { level: { description: "" }, threshold: { description: "" }, ...offer.each };
  if (!offer.only.length) return fill(byId("options"));
  const root = Object.assign(new Place(work.options, tab, "", edited), { pointer: "" });
  const earlier = tab === "sequential" && earlierDataSwitch(tab, changed);
  return fill(
    byId("options"),
    before,
    fields(root, requestOf(tab), offer),
    earlier && el("div", { class: "fields" }, earlier),
  );
}
