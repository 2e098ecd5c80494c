// Runs before the first paint, so the page never flashes the other theme. The admin shares the key.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "auto";
