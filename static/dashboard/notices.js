// Messages that a script shows: in a corner of the page, or in place of an answer.

const TOAST_MS = 8000;
const toast = document.getElementById("toast");
let toastTimer;

export function notice(tone, text) {
  const className = `notice ${tone}`;
  return Object.assign(document.createElement("p"), { className, textContent: text });
}

export function showToast(...nodes) {
  toast.replaceChildren(...nodes);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

// Why a request failed, as elements to show.
export function failureOf(xhr) {
  const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
  const cause = page.getElementById("cause"); // an error page of a proxy has none
  const status = xhr.status ? ` (HTTP ${xhr.status})` : "";
  return cause ? [...cause.children] : [notice("bad", toast.dataset.offline + status)];
}
