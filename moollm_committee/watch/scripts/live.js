// Shows each view that the server sends, and says so when they stop coming.

import { morph } from "./morph.js";
import { keepingPlace } from "./place.js";

const main = document.querySelector("main");
const bar = document.querySelector("#live-status");
const others = document.querySelector("#live-others");
let view = { title: document.title, others: others.innerHTML }; // The latest from the server.

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html; // The server has escaped all text, and the CSP backs that up.
  return template.content;
}

function show(next) {
  const last = view;
  view = next;
  if ("run" in last && last.run !== next.run) {
    main.replaceChildren(parse(next.body));
    scrollTo(0, 0);
  }
  keepingPlace(main, () => {
    if (next.body !== last.body) showRecord(parse(next.body));
    showStatus(parse(next.bar), { isOffline: false });
  });
}

// A finished record comes with its rounds closed, but one that is new to this reader is opened.
function showRecord(record) {
  const known = new Set(main.children);
  morph(main, record);
  for (const round of main.querySelectorAll(":scope > details")) round.open ||= !known.has(round);
}

function showStatus(status, { isOffline }) {
  document.body.classList.toggle("offline", isOffline);
  morph(bar, status);
  document.title = `${bar.querySelector(".live-state").textContent} · ${view.title}`;
  if (isOffline) others.replaceChildren();
  else showOthers();
}

// A batch changes the list several times a second, so it holds still under a mouse.
function showOthers() {
  const isPointedAt = matchMedia("(hover: hover)").matches && others.querySelector("ul:hover");
  if (!isPointedAt) morph(others, parse(view.others));
}

function disconnect(reason) {
  const spare = (id) => document.getElementById(id).content.cloneNode(true);
  view = { ...view, body: null, others: "" };
  keepingPlace(main, () => {
    if (bar.querySelector(".live-running")) {
      main.querySelector("#top .status")?.remove();
      morph(main.querySelector("#verdict"), spare("live-unknown"));
    }
    showStatus(spare(reason), { isOffline: true });
  });
}

others.onpointerout = showOthers;

const events = new EventSource(`events${location.search}`);
events.onmessage = (event) => show(JSON.parse(event.data));
// A browser tries again for as long as nothing answers. It gives up when it is turned away.
events.onerror = () =>
  disconnect(events.readyState === EventSource.CLOSED ? "live-replaced" : "live-stopped");
