// Small behaviours that any page can ask for with a data attribute.

import { notice, showToast } from "./notices.js";

const root = document.documentElement;
const FRESH_MS = 30_000;

function localiseTimes() {
  // Swedish dates read as ISO 8601, which suits both languages of the interface.
  const format = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "short" });
  for (const time of document.querySelectorAll("time[datetime]:not([title])")) {
    time.title = time.textContent;
    time.textContent = format.format(new Date(time.dateTime));
  }
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const current = root.dataset.theme === "auto" ? system : root.dataset.theme;
  root.dataset.theme = current === "dark" ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
  document.dispatchEvent(new Event("themechange"));
}

async function copy(button) {
  const source = document.querySelector(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Over plain HTTP, only a page of this machine is given `navigator.clipboard`.
  if (navigator.clipboard) await navigator.clipboard.writeText(source.textContent);
  else if (!document.execCommand("copy")) return;
  showToast(notice("good", button.dataset.copied));
}

// A page left open shows what happens meanwhile, unless a swap would take the focus away.
function refresh() {
  if (document.hidden) return;
  for (const part of document.querySelectorAll("[data-keep-fresh]:not(:focus-within)")) {
    htmx.trigger(part, "stale");
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-switch-theme]")) switchTheme();
  if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
});

document.addEventListener("htmx:afterSwap", localiseTimes);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, FRESH_MS);
localiseTimes();
