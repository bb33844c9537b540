// One place in the state, as a control sees it. Its pointer is the service's name for it, and the control's id.

import { getIn, inTurn, merged, picked, put, same, update, without } from "./json.js";
import { edit } from "./store.js";

export class Place {
  /** `wrap(change, place)` may add to each edit that is made here or below. */
  constructor(state, path, pointer = "", wrap = (change) => change) {
    Object.assign(this, { state, path, pointer, wrap });
  }

  get value() {
    return getIn(this.state, this.path);
  }

  get key() {
    return this.path.at(-1);
  }

  get parent() {
    return new Place(this.state, this.path.slice(0, -1), this.pointer.replace(/\/[^/]*$/, ""), this.wrap);
  }

  within(key) {
    const step = String(key).replaceAll("~", "~0").replaceAll("/", "~1");
    return new Place(this.state, [...this.path, key], `${this.pointer}/${step}`, this.wrap);
  }

  /** The same place, where `wrap(change)` adds to each edit. */
  wrapped(wrap) {
    return new Place(this.state, this.path, this.pointer, (change, place) => this.wrap(wrap(change), place));
  }

  edit(change, field) {
    edit(this.wrap(change, this), field);
  }

  set(value, ...alsoChanges) {
    this.edit(inTurn(this.put(value), ...alsoChanges));
  }

  /** What the user entered here, if it still means this value. So a control cannot show one thing and send another. */
  draft(kind, meaningOf, value = this.value) {
    const draft = this.state.drafts[`${this.pointer} ${kind}`];
    return draft !== undefined && same(meaningOf(draft), value) ? draft : undefined;
  }

  /** What this place held under a choice that was left, such as a prior's family. */
  recall(choice) {
    return this.state.shelf[`${this.pointer} as ${choice}`];
  }

  // These make edits, for `edit` and `set`.

  put(value) {
    return put(this.path, value);
  }

  putDraft(kind, draft) {
    return put(["drafts", `${this.pointer} ${kind}`], draft);
  }

  shelve(choice, value = this.value) {
    return put(["shelf", `${this.pointer} as ${choice}`], value);
  }

  /** Shelves these fields under `from`, and takes up those under `to`, or else `first`. */
  swap(keys, from, to, first = {}) {
    const takeUp = update(this.path, (value) => merged(without(value, keys), this.recall(to) ?? first));
    return inTurn(this.shelve(from, picked(this.value, keys)), takeUp);
  }

  /** Removes an item of this list. The drafts and shelved values of later items move up with them. */
  remove(index, empty) {
    const prefix = `${this.pointer}/`;
    const renumbered = ([key, value]) => {
      const [, at, rest] = (key.startsWith(prefix) && key.slice(prefix.length).match(/^(\d+)(.*)$/s)) || [];
      if (at === undefined || at < index) return [[key, value]];
      return at > index ? [[`${prefix}${at - 1}${rest}`, value]] : [];
    };
    const moveUp = (byPointer) => Object.fromEntries(Object.entries(byPointer).flatMap(renumbered));
    const rest = this.value.toSpliced(index, 1);
    return inTurn(this.put(rest.length ? rest : empty), update(["drafts"], moveUp), update(["shelf"], moveUp));
  }
}

export const requestPlace = (state) => new Place(state, ["request"]);
