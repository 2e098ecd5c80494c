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

// Naming a known API in a row with no patterns yet picks that API's section.
function chooseSection(input) {
  const known = [...input.list.options].find(({ value }) => value === input.value.trim());
  const row = input.closest(".change");
  if (!known || row.querySelector("textarea").value) return;
  row.querySelector(".section select").value = known.dataset.section;
}

document.addEventListener("input", ({ target }) => target.list && chooseSection(target));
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
