// Shows a channel's latest messages, newest first.
"use strict";

const KEPT_MESSAGES = 200, KEPT_CHARACTERS = 4000;
const list = document.getElementById("tail");
const state = document.getElementById("tail-state");
const pause = document.getElementById("tail-pause");
const source = new EventSource("tail?" + new URLSearchParams({ channel: list.dataset.channel }));
let unshown = [], paused = false;

function receive(event) {
  const text = event.data.length > KEPT_CHARACTERS ? event.data.slice(0, KEPT_CHARACTERS) + "…" : event.data;
  unshown.push({ at: new Date(), text, kind: event.type });
  if (unshown.length > KEPT_MESSAGES) unshown.shift();
}

// Drawing on a timer keeps the page usable on a busy channel.
setInterval(() => {
  if (paused) return;
  for (const { at, text, kind } of unshown.splice(0)) {
    const item = document.createElement("li"), time = document.createElement("time"), code = document.createElement("code");
    time.textContent = at.toLocaleTimeString([], { hourCycle: "h23" });
    code.textContent = text;
    item.className = kind;
    item.append(time, code);
    list.prepend(item);
  }
  while (list.children.length > KEPT_MESSAGES) list.lastChild.remove();
}, 100);

function showState(text, kind) {
  state.textContent = text;
  state.className = "badge " + kind;
}

source.addEventListener("message", receive);
source.addEventListener("gap", receive);
source.addEventListener("open", () => showState("listening", "ok"));
source.addEventListener("error", () => showState(source.readyState === EventSource.CLOSED ? "closed: reload the page" : "reconnecting", "warn"));
pause.addEventListener("click", () => {
  paused = !paused;
  pause.textContent = paused ? "Resume" : "Pause";
});
