// What the model has learnt, its history, and the buttons that change it.

import { ask } from "./api.js";
import { age, byId, counted, el, postText, setText, toast } from "./dom.js";

const DECISIONS = {
  promoted: "It went live",
  passed: "It passed its checks, and waits for a person to make it live",
  refused: "It was refused, and the model stayed as it was",
  "nothing to do": "There was nothing to do",
  failed: "It failed",
};
const ACTS = {
  "promoted by a person": ({ version }) => `A person made model ${version} live.`,
  "rolled back": ({ version, replaced }) => `Rolled back from model ${replaced} to ${version}.`,
  "automatic promotion on": () => "New models may go live by themselves.",
  "automatic promotion off": () => "New models must wait for a person.",
  "correction on": () => "Learning from all labels was turned on.",
  "correction off": () => "Learning from labels was turned off.",
  "correction rolled back": ({ version }) => `Rolled back to correction ${version}.`,
};

let model;
const drawn = {};
// The last job's time when this person asked for a new one, until another has ended.
let askedAfter;

const time = (at) => new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const mix = ({ requests, others }) => `${counted(requests, "request")} and ${counted(others, "other post")}`;

function button(text, route, body, question) {
  const onclick = () => (!question || confirm(question)) && act(() => ask(route, body));
  return el("button", { onclick }, text);
}

byId("model-tab").append(
  el("div", { id: "upgrade" }),
  el("div", { id: "held" }),
  el(
    "div",
    { className: "card" },
    el("h2", {}, "Retraining"),
    el("p", { id: "job", role: "status" }),
    el("progress", { id: "working", ariaLabel: "Retraining", hidden: true }),
    el("div", { id: "outcome" }),
    el("p", { className: "quiet" }, "Model ", el("code", { id: "live" }), " is live. ", el("span", { id: "waiting" })),
    el("div", { className: "actions" }, el("button", { id: "retrain", className: "primary" }, "Retrain now"), el("button", { id: "rollback" }, "Roll back")),
  ),
  el(
    "div",
    { className: "card" },
    el("h2", {}, "Learning from labels"),
    el("p", { id: "correction", role: "status" }),
    el("div", { id: "correction-switch", className: "actions" }),
    el("details", {}, el("summary", {}, "Who gave the labels"), el("ol", { id: "people", className: "lines" })),
    el("details", {}, el("summary", {}, "Go back to an earlier moment"), el("ol", { id: "corrections", className: "lines" })),
  ),
  el("h2", {}, "History"),
  el("ol", { id: "history" }),
);

// Leaves an unchanged part alone, so that it keeps its focus and stays open.
function redraw(id, content, make) {
  const state = JSON.stringify(content);
  if (drawn[id] !== state) byId(id).replaceChildren(...make().filter(Boolean));
  drawn[id] = state;
}

export async function refresh() {
  try {
    model = await ask("model");
  } catch (error) {
    return setText(byId("job"), `Not up to date: ${error.message}.`);
  }
  if (askedAfter !== (model.lastJob?.at ?? null)) askedAfter = undefined;
  const isWorking = Boolean(model.stage) || askedAfter !== undefined;
  const { correction, live, versions, changes, people } = model;
  setText(byId("live"), live ?? "(unknown until a worker starts)");
  setText(byId("waiting"), `${counted(model.newLabels, "new label")} since the last retraining.`);
  setText(byId("job"), jobStatus());
  setText(byId("correction"), correctionStatus(correction));
  byId("working").hidden = !isWorking;
  byId("retrain").disabled = isWorking;
  byId("rollback").disabled = !model.previous;
  const latest = !isWorking && versions.find(({ report }) => report);
  const isNews = latest && latest.report.decision === model.lastJob?.decision;
  redraw("upgrade", model.upgrade, upgradeNotice);
  redraw("held", [model.autoPromotes, model.isHeld], heldNotice);
  redraw("outcome", [isNews && latest, live], () => (isNews ? [...inPlainWords(latest), waits(latest) && makeLive(latest)] : []));
  redraw("correction-switch", [correction.isOn, correction.isRolledBack], () => [
    (!correction.isOn || correction.isRolledBack) && button("Use all labels", "correction", { on: true }),
    correction.isOn && button("Turn off", "correction", { on: false }, "Stop using labels to correct the model? They are kept."),
  ]);
  redraw("people", people, () => (people.length ? people.map(person) : [el("li", {}, "Nobody yet.")]));
  redraw("corrections", [correction.version, correction.history], () => (correction.history.length ? correction.history.map(moment) : [el("li", {}, "None yet.")]));
  redraw("history", [live, versions, changes], history);
}

function upgradeNotice() {
  if (!model.upgrade) return [];
  const why = "This Tanpri comes with a newer model than the one that is live. Your labels correct it too, and you can roll back.";
  return [el("div", { className: "card" }, el("p", {}, why), button("Use the newer model", "promote", { version: model.upgrade }))];
}

function heldNotice() {
  if (model.autoPromotes) return [];
  const why = model.isHeld ? "After a rollback, no new model goes live until a person says so." : "New models wait for a person to make them live.";
  return [el("div", { className: "card" }, el("p", {}, why), button("Let new models go live", "auto-promote", { on: true }))];
}

function jobStatus() {
  if (model.stage) return `Retraining: ${model.stage}`;
  if (!model.hasTrainer) return "No trainer is running, so retraining waits until “tanpri trainer” is started.";
  if (askedAfter !== undefined) return "Retraining was asked for, and starts shortly.";
  const job = model.lastJob;
  if (!job) return "The model has not been retrained yet.";
  const hasReport = ["promoted", "passed", "refused"].includes(job.decision);
  return `Last retraining, ${age(job.at)}: ${DECISIONS[job.decision]}. ${hasReport ? "" : job.reason}`;
}

function correctionStatus(correction) {
  if (!correction.isOn) return "Off. Labels are kept, and do not correct the model.";
  const aside = correction.isRolledBack ? " Rolled back: later labels are set aside." : "";
  if (correction.requests + correction.others === 0) return `No labels yet. Each one corrects the model within seconds.${aside}`;
  if (!correction.version) return `Waiting for the workers to learn from ${mix(correction)}.${aside}`;
  const needsBoth = correction.requests && correction.others ? "" : " It needs both kinds before it changes any other post.";
  return `The workers have learnt from ${mix(correction)} (correction ${correction.version}).${needsBoth}${aside}`;
}

function person(tally) {
  const question = `Delete all ${counted(tally.requests + tally.others, "label")} from ${tally.by}? This cannot be undone.`;
  const who = el("span", {}, el("bdi", {}, tally.by ?? "No name given"), `: ${mix(tally)}`);
  return el("li", {}, who, tally.by && button("Withdraw", "withdraw", { by: tally.by }, question));
}

function moment(fitted) {
  const isInUse = fitted.version === model.correction.version;
  const question = `Set aside every label given after ${time(fitted.last_label_ms)}?`;
  const what = el("span", {}, `${time(fitted.at)}: ${mix(fitted)} `, el("code", { className: "quiet" }, fitted.version));
  return el("li", {}, what, isInUse ? el("strong", {}, "In use") : button("Go back", "correction-rollback", { version: fitted.version }, question));
}

const waits = ({ version, report }) => report?.decision === "passed" && version !== model.live;
const makeLive = ({ version }) => button("Make it live", "promote", { version }, `Make model ${version} live?`);

function inPlainWords({ report, changed }) {
  const example = (post) => el("li", {}, el("span", { className: "facts" }, post.isRequest ? "Now a request" : "No longer a request"), postText(post));
  return [
    ...report.summary.map((sentence) => el("p", {}, sentence)),
    changed.length > 0 && el("ol", { className: "changed", ariaLabel: "Posts whose verdict changed" }, ...changed.map(example)),
  ];
}

function history() {
  const acts = model.changes.filter(({ act }) => act in ACTS);
  const entries = [
    ...model.versions.map((entry) => [entry.added_at, version(entry)]),
    ...acts.map((change) => [change.at, el("li", { className: "card" }, el("p", { className: "facts" }, time(change.at)), el("p", {}, ACTS[change.act](change)))]),
  ];
  return entries.sort(([a], [b]) => b.localeCompare(a)).map(([, entry]) => entry);
}

function version(entry) {
  const { version, added_at, report } = entry;
  const heading = el("h3", {}, "Model ", el("code", {}, version), version === model.live && " (live)");
  const when = el("p", { className: "facts" }, time(added_at));
  if (!report) return el("li", { className: "card" }, when, heading, el("p", {}, "A starting point, or an imported model."));
  const total = (origin) => Object.values(report.examples[origin] ?? {}).reduce((sum, n) => sum + n, 0);
  const learnt = `It learnt from ${counted(total("human"), "human label")} and ${counted(total("pseudo-label"), "post")} that it labelled itself.`;
  const checks = report.checks.map(({ passed, finding }) => el("li", { className: passed ? "" : "failed" }, `${passed ? "Passed" : "Failed"}: ${finding}`));
  const decision = report.decision === "passed" && !waits(entry) ? "It passed its checks" : DECISIONS[report.decision];
  return el(
    "li",
    { className: "card" },
    when,
    heading,
    el("p", {}, `${decision}. ${learnt}`),
    ...report.summary.map((sentence) => el("p", {}, sentence)),
    el("details", { open: report.decision === "refused" }, el("summary", {}, "The checks"), el("ul", {}, ...checks)),
    waits(entry) && makeLive(entry),
  );
}

async function act(action) {
  await action().catch((error) => toast(`Not done: ${error.message}.`));
  await refresh();
}

byId("retrain").onclick = () =>
  act(async () => {
    await ask("retrain");
    askedAfter = model?.lastJob?.at ?? null;
  });
byId("rollback").onclick = () => {
  if (confirm(`Make model ${model.previous} live again?`)) act(() => ask("rollback", { live: model.live }));
};
