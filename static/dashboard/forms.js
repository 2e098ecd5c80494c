// What forms do: ask first, show an upload's progress, and post only once.

import { failureOf } from "./notices.js";

const RESEND_MS = 30_000; // for a form whose page stays, as when loading was stopped
const postedAt = new Map();

// Sends a form as the browser would, but with a progress bar: a trace can take minutes.
function upload(form, submitter) {
  const data = new FormData(form, submitter);
  form.querySelector(".upload")?.remove();
  const status = Object.assign(document.createElement("div"), { className: "upload", role: "alert" });
  const bar = form.appendChild(status).appendChild(document.createElement("progress"));
  const xhr = new XMLHttpRequest();
  const fail = () => {
    status.replaceChildren(...failureOf(xhr));
    postedAt.delete(form);
  };
  xhr.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
  xhr.onerror = fail;
  xhr.onload = () => {
    if (xhr.status >= 400) return fail();
    const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
    const hasErrors = page.querySelector("form .errorlist, form .notice.bad");
    if (!hasErrors) return location.assign(xhr.responseURL);
    document.querySelector("main").replaceWith(page.querySelector("main"));
    htmx.process(document.querySelector("main"));
  };
  xhr.open("POST", form.getAttribute("action") ?? location.href);
  xhr.send(data);
}

function isBeingPosted(form) {
  return form.querySelector(".upload progress") || Date.now() - postedAt.get(form) < RESEND_MS;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented) return;
  if (isBeingPosted(form)) return event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
  if (form.matches("[method=post]")) postedAt.set(form, Date.now());
  if (!form.matches("[data-upload]")) return;
  event.preventDefault();
  upload(form, event.submitter);
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-autosubmit]")) target.form.requestSubmit();
  if (!target.matches("[data-tick-all]")) return;
  for (const box of target.form.querySelectorAll("[type=checkbox]")) box.checked = target.checked;
});

// The Back button shows a page as it was left: just posted, or with the choice that led away.
addEventListener("pageshow", () => {
  postedAt.clear();
  document.querySelectorAll(".upload").forEach((status) => status.remove());
  setTimeout(() => document.querySelectorAll("[data-autosubmit]").forEach((form) => form.reset()));
});

// Following the link would load an empty form. The history has what was typed.
document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (history.length === 1) return;
  event.preventDefault();
  history.back();
});
