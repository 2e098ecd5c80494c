// Small behaviours that any page can ask for with a data attribute.

const root = document.documentElement;
const toast = document.getElementById("toast");
const TOAST_MS = 8000;
const FRESH_MS = 30_000;
let toastTimer;

function showToast(...nodes) {
  toast.replaceChildren(...nodes);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

function showNotice(tone, text) {
  const notice = document.createElement("p");
  notice.className = `notice ${tone}`;
  notice.textContent = text;
  showToast(notice);
}

function showOffline() {
  showNotice("bad", document.body.dataset.offline);
}

function showServerError(xhr) {
  const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
  showToast(...(page.querySelector("main") ?? page.body).children);
}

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
  showNotice("good", button.dataset.copied);
}

// Sends a form as the browser would, but with a progress bar: a trace can take minutes.
function upload(form, submitter) {
  const data = new FormData(form, submitter);
  const bar = form.appendChild(document.createElement("progress"));
  if (submitter) submitter.disabled = true;
  const xhr = new XMLHttpRequest();
  xhr.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
  xhr.onerror = showOffline;
  xhr.onload = () => {
    if (xhr.status >= 400) return showServerError(xhr);
    const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
    const hasErrors = page.querySelector("form .errorlist, form .notice.bad");
    if (!hasErrors) return location.assign(xhr.responseURL);
    document.querySelector("main").replaceWith(page.querySelector("main"));
    htmx.process(document.querySelector("main"));
  };
  xhr.onloadend = () => {
    bar.remove();
    if (submitter) submitter.disabled = false;
  };
  xhr.open("POST", form.getAttribute("action") ?? location.href);
  xhr.send(data);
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

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-autosubmit]")) target.form.requestSubmit();
});

// Back would otherwise show the choice that led away, above the page for the choice before it.
addEventListener("pageshow", () => {
  setTimeout(() => document.querySelectorAll("[data-autosubmit]").forEach((form) => form.reset()));
});

document.addEventListener("submit", (event) => {
  const { confirm: question, upload: isUpload } = event.target.dataset;
  if (question && !confirm(question)) return event.preventDefault();
  if (isUpload === undefined) return;
  event.preventDefault();
  upload(event.target, event.submitter);
});

document.addEventListener("htmx:responseError", ({ detail }) => showServerError(detail.xhr));
document.addEventListener("htmx:sendError", showOffline);
document.addEventListener("htmx:afterSwap", localiseTimes);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, FRESH_MS);
localiseTimes();
