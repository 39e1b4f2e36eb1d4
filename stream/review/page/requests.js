// The list of requests. While someone is reading, rows change in place and none moves.

import { ask, send } from "./api.js";
import { byId, counted, el, language, setText, toast } from "./dom.js";
import { Row } from "./row.js";

const PAGE_ROWS = 30;
const MAX_ROWS = 500;
const READING_MS = 20_000;

const list = byId("rows");
let rows = new Map();
let events = new Map();
let limit = PAGE_ROWS;
let touchedAt = -Infinity;
let turn = Promise.resolve();

const filters = () => Object.fromEntries(new FormData(byId("filters")));

function isBeingRead() {
  const isHovered = matchMedia("(hover: hover)").matches && list.matches(":hover");
  const isInUse = scrollY > 0 || isHovered || performance.now() - touchedAt < READING_MS;
  return rows.size > 0 && (isInUse || !getSelection().isCollapsed);
}

// One at a time, so that a slow answer cannot overwrite a later one.
export function refresh(mayMove = false) {
  turn = turn.then(() => load(mayMove)).catch((error) => setText(byId("total"), `Not up to date: ${error.message}`));
  return turn;
}

async function load(mayMove) {
  const page = await ask("requests", { ...filters(), limit, shown: [...rows.keys()], have: [...events.keys()] });
  if (page.isLoading) return setText(byId("total"), "Loading from Kafka…");
  for (const event of page.events) events.set(event.event_id, event);
  events = new Map(Object.values(page.rows).map(({ event }) => [event, events.get(event)]));

  if (mayMove || !isBeingRead()) arrange(page.order);
  for (const [key, row] of rows) {
    const summary = page.rows[key];
    if (summary) row.show(summary, events.get(summary.event));
    else if (row.event) row.showDeleted();
  }
  // Rows below the last one shown are not new: they have moved up as others were closed.
  const isShown = page.order.map((key) => rows.has(key));
  const above = page.total <= limit || !isShown.includes(true) ? isShown : isShown.slice(0, isShown.lastIndexOf(true));
  const newer = above.filter((shown) => !shown).length;
  byId("newer").hidden = newer === 0 || list.offsetParent === null;
  setText(byId("newer"), `Show ${newer}${newer === limit ? "+" : ""} new`);
  setText(byId("total"), counted(page.total, "request"));
  byId("more").hidden = page.total <= limit || limit >= MAX_ROWS;
  setText(byId("list-note"), note(page));
  offerLanguages(page.languages);
}

function arrange(order) {
  if (order.join() === [...rows.keys()].join()) return;
  rows = new Map(order.map((key) => [key, rows.get(key) ?? new Row(key, refresh)]));
  list.replaceChildren(...[...rows.values()].map((row) => row.element));
}

function note(page) {
  if (page.total === 0) return "No requests match. New ones appear here by themselves.";
  if (page.total > MAX_ROWS && limit >= MAX_ROWS) return "Filter or export to see the rest.";
  return page.hasDroppedRows ? "The oldest requests no longer fit here. They are still in Kafka." : "";
}

function offerLanguages(codes) {
  const select = byId("filters").elements.lang;
  const offered = new Set([...select.options].map((option) => option.value));
  for (const code of codes.filter((code) => !offered.has(code))) {
    const option = el("option", { value: code }, language(code));
    select.add(option, [...select.options].slice(1).find((other) => other.text > option.text));
  }
}

async function download() {
  const file = await (await send("export", filters())).blob();
  el("a", { href: URL.createObjectURL(file), download: "requests.csv" }).click();
}

let typing;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("filters").oninput = () => {
  limit = PAGE_ROWS;
  clearTimeout(typing);
  typing = setTimeout(() => refresh(true), 200);
};
byId("newer").onclick = () => refresh(true).then(() => scrollTo(0, 0));
byId("more").onclick = () => {
  limit = Math.min(MAX_ROWS, 2 * limit);
  refresh(true);
};
byId("export").onclick = () => download().catch((error) => toast(`Not exported: ${error.message}.`));
byId("team").value = localStorage.getItem("team") ?? "";
byId("team").oninput = ({ target }) => localStorage.setItem("team", target.value);
for (const name of ["pointermove", "pointerdown", "keydown", "focusin"]) {
  list.addEventListener(name, () => (touchedAt = performance.now()));
}
