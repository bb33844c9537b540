// Immutable JSON. A change copies the path to it and shares the rest, so identity shows what has changed.

export const isObject = (value) => typeof value === "object" && value !== null;
export const listOf = (value) => (value == null ? [] : Array.isArray(value) ? value : [value]);
export const unlessEmpty = (value) => (value && Object.keys(value).length > 0 ? value : undefined);

export const filtered = (object = {}, keeps) =>
  Object.fromEntries(Object.entries(object).filter(([key, value]) => keeps(key, value)));
export const mapped = (object = {}, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
export const picked = (object, keys) => filtered(object, (key, value) => keys.includes(key) && value != null);
export const without = (object, keys) => filtered(object, (key) => !keys.includes(key));

/** The object with these fields. One that is undefined is removed. */
export const merged = (object, fields) => filtered({ ...object, ...fields }, (_, value) => value !== undefined);

export const getIn = (root, path) =>
  path.reduce((value, key) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);

export function setIn(root, [key, ...rest], value) {
  const old = getIn(root, [key]);
  const next = rest.length ? setIn(old, rest, value) : value;
  if (next === old) return root;
  return Array.isArray(root) ? root.with(key, next) : merged(root, { [key]: next });
}

/** An edit, which is a function from state to state, that sets one value. */
export const put = (path, value) => (state) => setIn(state, path, value);
export const update = (path, change) => (state) => setIn(state, path, change(getIn(state, path)));
/** Several edits as one. Those that are false or absent are skipped. */
export const inTurn =
  (...changes) =>
  (state) =>
    changes.reduce((next, change) => (change ? change(next) : next), state);

/** Equality of content, in which null and absent are the same. */
export function same(one, other) {
  if (!isObject(one) || !isObject(other) || one === other) return (one ?? null) === (other ?? null);
  if (Array.isArray(one) || Array.isArray(other))
    return one.length === other.length && Array.isArray(one) && one.every((item, at) => same(item, other[at]));
  return Object.keys({ ...one, ...other }).every((key) => same(one[key], other[key]));
}

export function frozen(value) {
  if (isObject(value) && !Object.isFrozen(value)) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** The length and two 32-bit hashes of some characters or bytes. */
export function digest(length, codeAt) {
  let [one, other] = [1, 2];
  for (let at = 0; at < length; at++) {
    one = Math.imul(one ^ (one >>> 15) ^ codeAt(at), 0x01000193);
    other = Math.imul(other ^ (other >>> 13) ^ codeAt(at), 0x5bd1e995);
  }
  return [length, one >>> 0, other >>> 0].map((each) => each.toString(36)).join("-");
}

/** A pure function of one object, computed once for each. */
export function memo(compute) {
  const results = new WeakMap();
  return (object) => (results.has(object) ? results : results.set(object, compute(object))).get(object);
}
