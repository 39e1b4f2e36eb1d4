// The tabs, the access token, and the banner that says when something is away.

import { ask, every, keepToken } from "./api.js";
import { byId, setText } from "./dom.js";
import * as model from "./model.js";
import * as requests from "./requests.js";
import * as teach from "./teach.js";

const POLL_MS = 2000;
const TABS = { requests, teach, model };
let needsToken = false;

const currentTab = () => Object.keys(TABS).find((name) => location.hash === `#${name}`) ?? "requests";

function showTab() {
  // A link may carry the token in its fragment, which browsers never send.
  if (location.hash.startsWith("#token=")) {
    keepToken(decodeURIComponent(location.hash.slice("#token=".length)));
    history.replaceState(null, "", location.pathname);
  }
  for (const section of document.querySelectorAll("[data-tab]")) {
    section.hidden = needsToken || section.dataset.tab !== currentTab();
  }
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${currentTab()}`;
  byId("login").hidden = !needsToken;
  byId("newer").hidden = true;
}

async function checkStatus() {
  const troubles = [];
  let isLockedOut = false;
  try {
    const { kafkaAway, redisAway } = await ask("status");
    if (kafkaAway) troubles.push("Kafka is away: new requests are not arriving, and labels cannot be saved.");
    if (redisAway) troubles.push("Redis is away: taken and done may be out of date, and cannot be changed.");
  } catch (error) {
    isLockedOut = error.status === 401;
    troubles.push(error.status ? error.message : "No connection to the server. This page is out of date.");
  }
  if (isLockedOut !== needsToken) {
    needsToken = isLockedOut;
    showTab();
  }
  setText(byId("trouble"), troubles.join(" "));
  byId("trouble").hidden = troubles.length === 0;
  setText(byId("pulse"), troubles.length ? "" : "● Live");
}

const refreshTab = () => needsToken || TABS[currentTab()].refresh();

byId("login").onsubmit = (event) => {
  event.preventDefault();
  keepToken(byId("token").value.trim());
  checkStatus().then(refreshTab);
};
addEventListener("hashchange", () => {
  showTab();
  refreshTab();
});
showTab();
every(POLL_MS, checkStatus);
every(POLL_MS, refreshTab);
