// Pointing at a matched pattern singles out its operators.

function singleOut({ target }) {
  const hit = target.closest("[data-hit]")?.dataset.hit;
  for (const mark of document.querySelectorAll(".run mark")) {
    mark.classList.toggle("singled-out", mark.dataset.hits.split(" ").includes(hit));
  }
}

document.addEventListener("pointerover", singleOut);
document.addEventListener("focusin", singleOut);
