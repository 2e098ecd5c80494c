// Adds rows to an entry's form, and keeps each box of patterns as large as its text.

function fit(textarea) {
  const lines = textarea.value.split("\n");
  const longest = lines.reduce((most, line) => Math.max(most, line.length), 0);
  textarea.rows = lines.length;
  textarea.parentElement.style.flexBasis = `max(20rem, ${longest}ch)`;
}

function addChange() {
  const total = document.getElementById("id_changes-TOTAL_FORMS");
  const rows = document.getElementById("changes");
  const blank = document.getElementById("blank-change").innerHTML;
  rows.insertAdjacentHTML("beforeend", blank.replaceAll("__prefix__", total.value++));
  rows.lastElementChild.querySelector(".api input").focus();
}

// To add an API that is inherited would drop its patterns, so the row starts from them.
function takeInherited(input) {
  const inherited = [...input.list.options].find(({ value }) => value === input.value.trim());
  const row = input.closest(".change");
  const verb = row.querySelector(".verb select");
  if (!inherited || verb.value !== "add") return;
  const patterns = row.querySelector("textarea");
  verb.value = "overwrite";
  row.querySelector(".section select").value = inherited.dataset.section;
  patterns.value = `${inherited.dataset.patterns}\n${patterns.value}`;
  patterns.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("change", ({ target }) => target.list && takeInherited(target));
document.getElementById("add-change")?.addEventListener("click", addChange);
document.addEventListener("input", ({ target }) => target.matches("textarea") && fit(target));
document.querySelectorAll("textarea").forEach(fit);

// Start where the work is: a marked field, the API that a link named, or the first gap.
const start =
  document.querySelector("[aria-invalid]") ??
  document.getElementById(location.hash.slice(1))?.querySelector("textarea") ??
  [...document.querySelectorAll(".cann input, .api input")].find((input) => !input.value);
// Only after loading, as going to the URL's fragment clears the focus.
addEventListener("load", () => document.activeElement === document.body && start?.focus());
