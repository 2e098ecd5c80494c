// Takes the caret to the line that a problem names, and guards text that is not saved.

const editor = document.querySelector("textarea[name=text]");
let isSaving = false;

document.addEventListener("click", ({ target }) => {
  const line = Number(target.closest("[data-line]")?.dataset.line);
  if (!line) return;
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  editor.scrollTop = ((line - 1) / lines.length) * editor.scrollHeight - editor.clientHeight / 2;
});

editor.form.addEventListener("submit", () => (isSaving = true));
addEventListener("pageshow", () => (isSaving = false)); // back from a save that failed
addEventListener("beforeunload", (event) => {
  // After a refused save, the text that the page came with is unsaved too.
  const isUnsaved = editor.value !== editor.defaultValue || "unsaved" in editor.form.dataset;
  if (isUnsaved && !isSaving) event.preventDefault();
});
