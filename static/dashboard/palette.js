// The search box as a keyboard palette: / or Ctrl-K opens it, arrows move, Enter goes.

const input = document.getElementById("palette");
const results = document.getElementById("palette-hits");
const hits = () => [...results.querySelectorAll("a")];
let shownQuery;
let enteredQuery;

function move(step) {
  const stops = [input, ...hits()];
  const index = stops.indexOf(document.activeElement) + step;
  stops.at(index % stops.length).focus();
}

if (input) {
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("input, textarea, select");
    const isShortcut = event.key === "k" && (event.ctrlKey || event.metaKey);
    if (isShortcut || (event.key === "/" && !typing)) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });

  input.form.addEventListener("keydown", (event) => {
    if (event.isComposing) return; // the keys belong to an input method's own list
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      move(step);
    }
    if (event.key === "Escape") document.activeElement.blur();
  });

  // Safari does not focus a clicked link, so the list would close before the click lands.
  results.addEventListener("mousedown", (event) => event.preventDefault());

  results.addEventListener("htmx:afterSwap", ({ detail }) => {
    shownQuery = detail.requestConfig.formData.get("q");
    if (shownQuery === enteredQuery) hits()[0]?.click();
  });

  // Enter goes to the best hit, even if it is pressed before the hits arrive.
  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (shownQuery === input.value) return hits()[0]?.click();
    enteredQuery = input.value;
  });
  input.addEventListener("input", () => (enteredQuery = undefined));
  input.addEventListener("blur", () => (enteredQuery = undefined));
}
