// A live part is an answer that htmx fetches again whenever a form changes. When the new answer
// cannot be had, the old one is removed and the cause is shown: it answered other input.

import { failureOf, notice, showToast } from "./notices.js";

const followsInput = (element) => /\b(input|change)\b/.test(element.getAttribute("hx-trigger"));

// A part may contain the form itself, whose controls and their labels stay.
function removeAnswer(part, controls) {
  if (controls.includes(part) || part.matches("form, .field, label")) return;
  for (const node of [...part.childNodes]) {
    if (controls.some((control) => node.contains(control))) removeAnswer(node, controls);
    else node.remove();
  }
}

function showInstead({ elt, target }, causes) {
  const controls = [...(elt.closest("form")?.elements ?? [])];
  const others = elt.getAttribute("hx-select-oob");
  const parts = others ? document.querySelectorAll(`main :is(${others})`) : [];
  for (const part of [target, ...parts]) removeAnswer(part, controls);
  causes[0].role = "alert";
  target.append(...causes);
}

function onFailure({ detail: { requestConfig, xhr } }) {
  if (followsInput(requestConfig.elt)) showInstead(requestConfig, failureOf(xhr));
  else showToast(...failureOf(xhr));
}

// htmx sends nothing while the browser finds a field invalid.
function onInvalid({ detail }) {
  const [{ elt: field, message }] = detail.errors;
  const label = field.labels?.[0]?.textContent.trim().replace(/[:：]$/, "") ?? field.name;
  if (followsInput(detail.elt)) showInstead(detail, [notice("bad", `${label}: ${message}`)]);
}

function markBusy({ type, detail: { requestConfig } }) {
  if (!followsInput(requestConfig.elt)) return;
  requestConfig.target.ariaBusy = type === "htmx:beforeSend" ? "true" : null;
}

document.addEventListener("htmx:responseError", onFailure);
document.addEventListener("htmx:sendError", onFailure);
document.addEventListener("htmx:validation:halted", onInvalid);
document.addEventListener("htmx:beforeSend", markBusy);
document.addEventListener("htmx:afterRequest", markBusy);
