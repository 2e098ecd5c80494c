// Draws each element with a data-figure. Plotly is fetched only once a page has one.

const CONFIG = {
  responsive: true,
  displaylogo: false,
  showSendToCloud: false,
  // Named one by one: Plotly's own set has a button that sends the chart to its cloud service.
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
  locale: "page",
  locales: { page: { dictionary: JSON.parse(document.body.dataset.chartWords) } },
};

let loading;

function loadPlotly() {
  loading ??= new Promise((onload, onerror) => {
    const script = Object.assign(document.createElement("script"), { onload, onerror });
    script.src = document.body.dataset.plotly;
    document.head.append(script);
  });
  return loading;
}

// Plotly cannot read CSS variables, so each token becomes the colour it has right now.
function parseWithColours(json) {
  const probe = document.body.appendChild(document.createElement("span"));
  const colours = new Map();
  const parsed = JSON.parse(json, (key, value) => {
    if (typeof value !== "string" || !/^var\(--[\w-]+\)$/.test(value)) return value;
    if (!colours.has(value)) {
      probe.style.color = value;
      colours.set(value, getComputedStyle(probe).color);
    }
    return colours.get(value);
  });
  probe.remove();
  return parsed;
}

function theme() {
  const axis = {
    automargin: true,
    gridcolor: "var(--line)",
    linecolor: "var(--line)",
    zerolinecolor: "var(--line-strong)",
    title: { standoff: 8 },
  };
  const layout = {
    paper_bgcolor: "var(--surface)",
    plot_bgcolor: "var(--surface)",
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "var(--text)" },
    colorway: [1, 2, 3, 4, 5, 6].map((number) => `var(--series-${number})`),
    margin: { l: 8, r: 12, t: 28, b: 8 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    modebar: { bgcolor: "var(--surface)", color: "var(--muted)", activecolor: "var(--accent)" },
    hoverlabel: { namelength: -1 },
    xaxis: axis,
    yaxis: axis,
  };
  return parseWithColours(JSON.stringify({ layout }));
}

function follow({ points: [point] }) {
  const indices = [point.pointIndex ?? point.pointNumber].flat();
  const url = indices.reduce((links, index) => links?.[index], point.data.meta?.links);
  if (url) location.assign(url);
}

async function draw(element) {
  try {
    await loadPlotly();
  } catch {
    loading = undefined;
    element.textContent = document.getElementById("toast").dataset.offline;
    return;
  }
  if (!element.data) element.replaceChildren();
  const { data, layout } = parseWithColours(element.dataset.figure);
  await Plotly.newPlot(element, data, { template: theme(), ...layout }, CONFIG);
  element.on("plotly_click", follow);
}

const drawAll = (selector) => document.querySelectorAll(selector).forEach(draw);
const drawNew = () => drawAll("[data-figure]:not(.js-plotly-plot)");
const redraw = () => drawAll("[data-figure]");

document.addEventListener("htmx:afterSettle", drawNew);
document.addEventListener("themechange", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
drawNew();
