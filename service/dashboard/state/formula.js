// A model as the page's lists hold it, to a formula and back. Only the service judges a formula.
//
// A model is {outcome, predictors, interactions, groups}. An interaction is a list of names, and a group is
// {name, slopes}.

export const NAME = "`[^`]+`|[\\p{L}_][\\p{L}\\p{N}_.]*";
const IS_NAME = new RegExp(`^(?:${NAME})$`, "u");
const MOST_CROSSED = 6;

export const quoted = (name) => (IS_NAME.test(name) ? name : `\`${name}\``);
const bare = (token) => token.replace(/^`|`$/g, "");
const tokensOf = (formula) => formula.match(new RegExp(`${NAME}|\\S`, "gu")) ?? [];

export const namesIn = (formula) =>
  tokensOf(formula)
    .filter((token) => IS_NAME.test(token))
    .map(bare);
export const isSameTerm = (one, other) => one.length === other.length && one.every((name) => other.includes(name));

/** Every interaction of these names, the lower first. */
export const crossings = (names) =>
  names
    .reduce((sets, name) => [...sets, ...sets.map((set) => [...set, name])], [[]])
    .filter((set) => set.length > 1)
    .sort((one, other) => one.length - other.length);

export function formulaOf({ outcome, predictors, interactions, groups }) {
  const crossed = predictors.filter((name) => interactions.some((term) => term.includes(name)));
  const isFull = crossed.length > 0 && interactions.length === 2 ** crossed.length - crossed.length - 1;
  const fixed = isFull
    ? [crossed.map(quoted).join(" * "), ...predictors.filter((name) => !crossed.includes(name)).map(quoted)]
    : [...predictors.map(quoted), ...interactions.map((term) => term.map(quoted).join(":"))];
  const random = groups.map(({ name, slopes }) => `(${["1", ...slopes.map(quoted)].join(" + ")} | ${quoted(name)})`);
  const terms = [...fixed, ...random].join(" + ");
  return outcome || terms ? `${outcome ? quoted(outcome) : ""} ~ ${terms}`.trim() : "";
}

/** Null if the formula says more than the lists can. */
export function modelOf(formula) {
  const tokens = tokensOf(formula);
  const shape = tokens.map((token) => (IS_NAME.test(token) ? "n" : token)).join("");
  const term = String.raw`n(?:\*n){1,${MOST_CROSSED - 1}}|n(?::n)*|\((?:1|n)(?:\+n)*\|n\)`;
  if (!new RegExp(`^(?:n?~(?:(?:${term})(?:\\+(?:${term}))*)?)?$`).test(shape)) return null;
  const model = { outcome: shape[0] === "n" ? bare(tokens[0]) : null, predictors: [], interactions: [], groups: [] };
  for (const { 0: text, index } of shape.matchAll(new RegExp(`(?<=[~+])(?:${term})`, "g"))) {
    const names = namesIn(tokens.slice(index, index + text.length).join(" "));
    if (text[0] === "(") model.groups.push({ name: names.pop(), slopes: names });
    else {
      if (!text.includes(":")) model.predictors = [...new Set([...model.predictors, ...names])];
      const added = text.includes("*") ? crossings(names) : names.length > 1 ? [names] : [];
      model.interactions.push(...added.filter((each) => !model.interactions.some((had) => isSameTerm(had, each))));
    }
  }
  const within = [...model.interactions, ...model.groups.map(({ slopes }) => slopes)].flat();
  const roles = [model.outcome, ...model.predictors, ...model.groups.map(({ name }) => name)];
  return within.every((name) => model.predictors.includes(name)) && new Set(roles).size === roles.length ? model : null;
}

/** The model with each name replaced by `newName(name)`, or left out where that is null. */
export function renamed({ outcome, predictors, interactions, groups }, newName) {
  const kept = (names) => names.map(newName).filter(Boolean);
  return {
    outcome: outcome && newName(outcome),
    predictors: kept(predictors),
    interactions: interactions.filter((term) => term.every(newName)).map(kept),
    groups: groups
      .filter(({ name }) => newName(name))
      .map(({ name, slopes }) => ({ name: newName(name), slopes: kept(slopes) })),
  };
}

export const hasRandomTerms = (formula = "") => formula.replace(/`[^`]*`/g, "").includes("|");

/** Any formula, with one name changed. */
export const withName = (formula, old, name) =>
  formula.replace(new RegExp(NAME, "gu"), (token) => (bare(token) === old ? quoted(name) : token));
