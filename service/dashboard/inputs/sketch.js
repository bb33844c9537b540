// A small drawing of each prior, all on one axis.

import { answerTo, shown, waiting } from "../core/answers.js";
import { el } from "../core/dom.js";
import { evidenceOf, evidenceRequest } from "../state/evidence.js";
import { hasPriors } from "../state/requests.js";
import { isBatch } from "../state/state.js";
import { roundedBeside } from "../words.js";

const [WIDTH, HEIGHT, MARGIN] = [340, 46, 4];

function sketch({ name, prior_curve: curve, point_masses: points }, lower, upper) {
  const across = (x) => (MARGIN + ((x - lower) / (upper - lower)) * (WIDTH - 2 * MARGIN)).toFixed(1);
  // A density that is infinite at an end would flatten all the rest.
  const isInner = (_, at) =>
    Math.abs(curve.x[at] - (curve.x[0] + curve.x.at(-1)) / 2) <= 0.485 * (curve.x.at(-1) - curve.x[0]);
  const top =
    Math.min(Math.max(...curve.density), 1.5 * Math.max(0, ...curve.density.filter(isInner)) || Infinity) || 1;
  const outline = curve.x.map(
    (x, at) => `L${across(x)},${(HEIGHT - Math.min((curve.density[at] ?? top) / top, 1) * (HEIGHT - 4)).toFixed(1)}`,
  );
  const ticks = [
    [lower, "start"],
    [(lower + upper) / 2, "middle"],
    [upper, "end"],
  ];
  return el(
    "svg",
    { class: "sketch", viewBox: `0 0 ${WIDTH} ${HEIGHT + 15}`, role: "img", "aria-label": `The prior of ${name}` },
    outline.length > 0 &&
      el("path", { class: "density", d: `M${across(curve.x[0])},${HEIGHT}${outline.join("")}V${HEIGHT}` }),
    el("line", { class: "base", x1: MARGIN, x2: WIDTH - MARGIN, y1: HEIGHT, y2: HEIGHT }),
    points.map(({ value, prior_probability: mass }) =>
      el("line", {
        class: "spike",
        x1: across(value),
        x2: across(value),
        y1: HEIGHT,
        y2: HEIGHT - mass * (HEIGHT - 4),
      }),
    ),
    ticks.map(([x, anchor]) =>
      el("text", { x: across(x), y: HEIGHT + 13, "text-anchor": anchor }, roundedBeside(x, upper - lower)),
    ),
  );
}

/** Ends that are round numbers, and a range that is not empty. */
function axis(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const span = most - least || Math.abs(most) || 1;
  const step = 10 ** Math.floor(Math.log10(span / 2));
  const margin = least === most ? span / 2 : 0;
  return [Math.floor((least - margin) / step + 1e-6) * step, Math.ceil((most + margin) / step - 1e-6) * step];
}

function curvesOf(state) {
  const [name, { value, isPending }] = [`priors of ${state.request.data.type}`, evidenceOf(state)];
  if (!hasPriors(state) || isBatch(state)) return {};
  if (!value) return isPending ? waiting(name) : {};
  return answerTo(name, { path: "v1/posterior", body: { ...evidenceRequest(state), points: 121 } });
}

/** A name and a drawing for each hypothesis. */
export function sketchesOf(state) {
  const posteriors = shown(curvesOf(state)).value?.posteriors ?? [];
  const [lower, upper] = axis(
    posteriors.flatMap((each) => [...each.prior_curve.x, ...each.point_masses.map(({ value }) => value)]),
  );
  return posteriors.map((each) => ({ name: each.name, drawing: sketch(each, lower, upper) }));
}
