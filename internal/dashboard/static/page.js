// Keeps a page current by fetching it again, and handles its forms and the theme.
"use strict";

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("justpg-theme") ?? "";

// Changes only what differs, which keeps focus, selection and scroll positions.
function morph(shown, fresh) {
  if (shown.nodeName !== fresh.nodeName) return shown.replaceWith(fresh);
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  // Rows must not move while the pointer or the keyboard is on one of their buttons.
  if (shown.matches("[data-hold]:is(:hover, :focus-within)")) return;
  for (const name of shown.getAttributeNames()) if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  const before = [...shown.childNodes], after = [...fresh.childNodes];
  after.forEach((node, i) => (before[i] ? morph(before[i], node) : shown.append(node)));
  before.slice(after.length).forEach((node) => node.remove());
}

function showConnection(live) {
  const label = document.getElementById("connection");
  label.textContent = live ? "Live" : "Reconnecting…";
  label.classList.toggle("lost", !live);
}

let timer;
async function refresh() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(15000) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const regions = [...document.querySelectorAll("[data-live]")].map((shown) => [shown, page.getElementById(shown.id)]);
    // Something else may have answered, such as a login page.
    const ours = regions.every(([, fresh]) => fresh);
    if (ours) {
      regions.forEach(([shown, fresh]) => morph(shown, fresh));
      document.title = page.title;
    }
    showConnection(ours && response.status < 500);
  } catch {
    showConnection(false);
  }
  refreshIn(document.hidden ? 30000 : 2000);
}

function refreshIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(refresh, delay);
}

document.addEventListener("visibilitychange", () => document.hidden || refreshIn(0));

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", (event) => event.target.closest("[data-submit-on-change]")?.requestSubmit());

document.addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme").addEventListener("click", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    localStorage.setItem("justpg-theme", root.dataset.theme);
  });
  // A reload should not repeat the notice.
  const url = new URL(location.href);
  if (url.searchParams.has("notice")) {
    url.searchParams.delete("notice");
    history.replaceState(null, "", url);
  }
  refreshIn(2000);
});
