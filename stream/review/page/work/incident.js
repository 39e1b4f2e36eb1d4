// One incident in full: every post, its history, and all that can be done about it.

import { ask } from "../api.js";
import { age, button, byId, counted, el, language, postText, toast, written } from "../dom.js";
import { act, agreed, dialog, form, rest, seenOf, stateButtons } from "./acting.js";
import { pendingOn } from "./pending.js";
import { searchBox } from "./forms.js";
import { danger, flags, phoneLink, postedAt, precision, stateOf, where } from "./row.js";

const STEPS = { take: "took it", release: "released it", close: "closed it", dismiss: "dismissed it", reopen: "reopened it", note: "noted", pin: "moved the pin", merge: "merged two incidents", split: "split it" };
const SOURCES = { text: "from the words", link: "from a link", platform: "where the post was sent from", person: "set by a person" };

export class IncidentPanel {
  #element = byId("incident");
  #body = el("div");
  #history = el("ol", { className: "history" });
  #note = el("input", { maxLength: 1000, dir: "auto", required: true, pattern: ".*\\S.*", placeholder: "Add a note", ariaLabel: "Note" });
  #turn = Promise.resolve();
  #shown = null;
  id = null;

  // The note's field is never drawn again, so that a poll cannot take it from under a finger.
  constructor({ map, onOpen, onClose }) {
    Object.assign(this, { map, onOpen });
    const notes = form(() => this.#addNote(), this.#note, el("button", {}, "Add note"));
    notes.className = "line";
    this.#element.append(button("← All incidents", onClose), this.#body, notes, this.#history);
  }

  open(id) {
    this.id = id;
    this.#shown = null;
    this.#note.value = "";
    this.#history.replaceChildren();
    this.#body.replaceChildren(id ? "Loading…" : "");
    return this.refresh();
  }

  refresh() {
    this.#turn = this.#turn.then(() => this.#load()).catch((error) => this.#shown || this.#body.replaceChildren(`Not loaded: ${error.message}.`));
    return this.#turn;
  }

  redraw() {
    if (this.#shown && pendingOn(this.#shown.row.id) !== this.pending) this.#draw(true);
  }

  async #load() {
    const { id } = this;
    if (!id) return;
    const answer = await ask("incident", { id, version: this.#shown?.version });
    if (id !== this.id) return;
    if (answer.isGone) {
      this.#shown = null;
      this.#history.replaceChildren();
      this.#body.replaceChildren(el("p", { className: "card quiet" }, "This post was removed."));
      return this.map.choose(null);
    }
    if (!answer.row) return;
    const before = this.#shown;
    this.#shown = answer;
    this.#draw(before && (before.row.state !== answer.row.state || before.posts.length !== answer.posts.length));
    this.map.choose(answer.row.position, JSON.stringify(before?.row.position) !== JSON.stringify(answer.row.position));
  }

  #draw(hasChanged) {
    const { row, posts, history, alike } = this.#shown;
    const seen = seenOf(row, posts.map(({ post }) => post));
    this.pending = pendingOn(row.id);
    const more = this.pending ? [] : [button("Move the pin", () => this.#movePin(seen), "plain"), button("Merge…", () => this.#merge(seen), "plain")];
    const actions = el("div", { className: "actions" }, ...stateButtons(row, posts), ...more);
    const overview = el(
      "div",
      { className: "card overview" },
      el("div", { className: "heading" }, el("h2", {}, where(row)), stateOf(row)),
      el("div", { className: "facts" }, ...danger(row)),
      row.phones.length > 0 && el("div", { className: "facts" }, ...row.phones.map(phoneLink)),
      el("p", { className: "quiet" }, ...position(row.position)),
      ...flags(row),
      actions,
    );
    overview.dataset.state = row.state;
    const heading = counted(row.posts, "post") + (row.reposts ? `, and ${counted(row.reposts, "repost")}` : "");
    const copies = [...posts.reduce((all, post) => all.set(post.text, [...(all.get(post.text) ?? []), post]), new Map()).values()];
    // Two posts with the same words may be two families, so a few are always shown one by one.
    const cards = posts.length > 10 ? copies : posts.map((post) => [post]);
    this.#body.replaceChildren(
      overview,
      ...(alike.length ? [el("h3", {}, "May be the same household"), ...alike.map((other) => this.#alike(seen, other))] : []),
      el("h3", {}, heading),
      ...cards.map((same) => this.#post(same, cards.length > 1 && seen)),
      el("h3", {}, "History"),
    );
    const opened = el("li", {}, when(row.openedAt), "The first post was read");
    this.#history.replaceChildren(...history.map(step).reverse(), opened);
    if (hasChanged) rest(actions);
  }

  #post(same, seen) {
    const [post] = same;
    const link = { href: post.url, target: "_blank", rel: "noopener noreferrer" };
    const split = async () => {
      const moved = same.map(({ post }) => post);
      if (await agreed("Is this post about another household?", "Split it off")) act("Split", "split", seen, { moved });
    };
    const facts = [post.author, post.platform !== "plain" && post.platform, post.lang && language(post.lang), post.place, same.length > 1 && `${same.length} copies`];
    return el(
      "div",
      { className: "card said" },
      same.some(({ isLate }) => isLate) && el("p", { className: "flag" }, "Came after it was closed"),
      postText(post),
      el(
        "div",
        { className: "facts" },
        el("span", {}, age(postedAt(post))),
        ...facts.filter(Boolean).map((fact) => el("bdi", {}, ...written(fact))),
        el("span", {}, post.confirmed ? "confirmed by a person" : `score ${post.score.toFixed(2)}`),
        /^https?:\/\//i.test(post.url ?? "") && el("a", link, "Open post"),
        seen && button("Split off", split, "link"),
      ),
    );
  }

  #alike(seen, other) {
    const merge = () => act("Merge", "merge", seen, { other: seenOf(other) });
    const card = el(
      "div",
      { className: "card alike" },
      el("div", { className: "heading" }, button(where(other), () => this.onOpen(other), "link"), stateOf(other)),
      postText(other.lead),
      button("Same household: merge", merge),
    );
    card.dataset.state = other.state;
    return card;
  }

  async #merge(seen) {
    const find = async (text) => {
      const { order, rows } = await ask("list", { text, state: "all", limit: 8 });
      return order.filter((id) => id !== seen.incident_id).map((id) => rows.find((row) => row.id === id));
    };
    const describe = (row) => [el("b", {}, where(row)), el("br"), el("bdi", {}, ...written(row.lead.text.slice(0, 160)))];
    const other = await dialog("Which incident is the same household?", (finish) => searchBox("Search the incidents", find, describe, finish));
    if (other) act("Merge", "merge", seen, { other: seenOf(other) });
  }

  async #movePin(seen) {
    const pin = await this.map.askForPin(this.#shown.row.address ?? "");
    if (pin) act("Move the pin", "pin", seen, { pin });
  }

  #addNote() {
    if (!this.#shown) return toast("There is no incident to add it to.");
    act("Note", "note", seenOf(this.#shown.row), { text: this.#note.value });
    this.#note.value = "";
  }
}

function position(found) {
  if (!found) return ["Not on the map."];
  const [longitude, latitude] = found.coordinates.map((degrees) => degrees.toFixed(5));
  const how = [precision(found).replace("pin", "Pin"), SOURCES[found.source]].join(", ");
  return [`${how}: `, found.name && el("bdi", {}, `${found.name}, `), el("a", { href: `geo:${latitude},${longitude}` }, `${latitude}, ${longitude}`)];
}

const when = (time) => el("time", {}, new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));

function step({ kind, team, text, at }) {
  return el("li", {}, when(at), el("bdi", {}, team || "Someone"), ` ${STEPS[kind]}`, text && ": ", text && el("bdi", {}, ...written(text)));
}
