// One request's row, and what its buttons do.

import { ask } from "./api.js";
import { age, byId, el, language, postText, setText, toast } from "./dom.js";

const REST_MS = 1000;
const STATE_NAMES = { open: "Open", taken: "Taken", done: "Done", wrong: "Not a request" };

export class Row {
  constructor(key, onChange) {
    Object.assign(this, { key, onChange, element: el("li", { className: "card row" }) });
  }

  show(summary, event) {
    if (event.event_id !== this.event?.event_id) this.#draw(event);
    const { state, claimed, team, copies } = summary;
    this.claimed = claimed;
    const isOwnTime = /^\d{4}-.*Z$/.test(event.created_at ?? "");
    setText(this.age, age(isOwnTime ? event.created_at : event.classified_at));
    setText(this.copies, copies === "1" ? "1 post" : `${copies} posts`);
    const isClaimed = team && (state === "taken" || state === "done");
    const name = state === "open" && claimed === "done" ? "Asked again" : STATE_NAMES[state];
    this.state.title = isClaimed ? `${name}: ${team}` : name;
    setText(this.state, this.state.title);
    if (state !== this.element.dataset.state) this.#drawButtons(state);
  }

  // The text goes at once, and its space only when the list may move.
  showDeleted() {
    this.element.style.minHeight = `${this.element.offsetHeight}px`;
    this.element.replaceChildren(el("p", { className: "quiet" }, "This post was removed."));
    this.element.dataset.state = "deleted";
    this.event = null;
  }

  #draw(event) {
    this.event = event;
    [this.age, this.copies] = [el("span"), el("span")];
    this.state = el("bdi", { className: "state" });
    this.actions = el("div", { className: "actions" });
    const link = { href: event.url, target: "_blank", rel: "noopener noreferrer" };
    const [longitude, latitude] = event.coordinates ?? [];
    const facts = el(
      "div",
      { className: "facts" },
      ...(event.needs ?? []).map((need) => el("span", { className: `need ${need}` }, need)),
      this.age,
      el("bdi", {}, language(event.lang)),
      el("span", {}, `score ${event.score.toFixed(2)}`),
      this.copies,
      event.place && el("bdi", {}, event.place),
      event.coordinates && el("a", { href: `geo:${latitude},${longitude}` }, `${latitude}, ${longitude}`),
      /^https?:\/\//i.test(event.url ?? "") && el("a", link, "Open post"),
    );
    this.element.replaceChildren(postText(event), facts, this.actions);
    delete this.element.dataset.state;
  }

  #drawButtons(state) {
    const team = () => byId("team").value.trim();
    const move = (next) => () => ask("state", { row: this.key, expected: this.claimed, state: next, team: team() });
    const markWrong = async () => {
      this.previousLabel = (await ask("label", { post: this.event, label: "other" })).previous;
    };
    const unmark = () => ask("label", { post: this.event, label: this.previousLabel === "request" ? "request" : null });
    const choices = {
      open: [["Take", move("taken"), "primary"], ["Not a request", markWrong, "plain"]],
      taken: [["Done", move("done"), ""], ["Release", move("open"), "plain"]],
      done: [["Reopen", move("open"), ""]],
      wrong: [["Undo", unmark, ""]],
    };
    const hadFocus = this.actions.contains(document.activeElement);
    this.actions.replaceChildren(this.state, ...choices[state].map((choice) => this.#button(...choice)));
    if (this.element.dataset.state) this.#rest();
    this.element.dataset.state = state;
    if (hadFocus) this.actions.querySelector("button").focus({ preventScroll: true });
  }

  // A click that was meant for Take must not land on the Done that has just replaced it.
  #rest() {
    for (const button of this.actions.querySelectorAll("button")) {
      button.ariaDisabled = "true";
      setTimeout(() => (button.ariaDisabled = null), REST_MS);
    }
  }

  #button(name, action, className) {
    const onclick = async () => {
      if (this.isBusy || button.ariaDisabled) return;
      this.isBusy = true;
      button.textContent = "Saving…";
      await action().catch((error) => toast(`Not saved: ${error.message}.`));
      await this.onChange();
      button.textContent = name;
      this.isBusy = false;
    };
    const button = el("button", { className, onclick }, name);
    return button;
  }
}
