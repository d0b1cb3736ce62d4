// Charts over time. Every point links to its posts, and dragging across a chart narrows the range.

import { period, wallClock } from "./format.js";
import { href, navigate, postsHref } from "./state.js";

let plotly;
const loadPlotly = () => (plotly ??= new Promise((resolve) => {
  const script = Object.assign(document.createElement("script"), { src: "static/plotly.min.js" });
  script.onload = () => resolve(window.Plotly);
  document.head.append(script);
}));

/** A colour from theme.css, in a form that Plotly reads. */
export function colour(name) {
  const probe = document.head.appendChild(document.createElement("meta"));
  probe.style.color = `var(--${name})`;
  const value = getComputedStyle(probe).color;
  probe.remove();
  return value;
}

const faded = (rgb, alpha) => rgb.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);

// Plotly reads a little HTML in its labels.
const plain = (text) => text.replace(/[&<>]/g, (sign) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[sign]);
const middle = (row) => wallClock((row.time + row.end) / 2);

/** `describe` gives a row's hover text, and `posts` the filter that a click on it opens. */
function trace(rows, { name, value, describe, posts }) {
  return {
    x: rows.map(middle),
    y: rows.map(value),
    hoverinfo: "text",
    hovertext: rows.map((row) => `<b>${plain(name)}</b><br>${describe(row)}<br>${period(row.time, row.end)}`),
    customdata: rows.map((row) => ({ ...posts, from: row.time, to: row.end })),
  };
}

export function line(rows, { color, bold, dash, ...series }) {
  // A point with no neighbour has no line to show it.
  const alone = (_, index) => [index - 1, index + 1].every((at) => !rows[at] || series.value(rows[at]) == null);
  return {
    ...trace(rows, series),
    mode: "lines+markers",
    line: { color, dash, width: bold ? 3 : 1.75, shape: "spline", smoothing: 0.5 },
    marker: { color, size: rows.map((row, index) => (alone(row, index) ? 7 : 0)), line: { width: 0 }, opacity: 1 },
  };
}

export function bars(rows, { color, ...series }) {
  const width = rows.map((row) => 0.8 * (row.end - row.time));
  return { ...trace(rows, series), type: "bar", width, marker: { color, line: { width: 0 } } };
}

/** The 95% interval of net sentiment, as one outline for each unbroken run of rows. */
export function band(rows, color) {
  const runs = [[]];
  for (const row of rows) row.net_sentiment == null ? runs.push([]) : runs.at(-1).push(row);
  const outline = (forth, back) => runs.flatMap((run) => [...run.map(forth), ...run.map(back).reverse(), null]);
  return {
    x: outline(middle, middle),
    y: outline((row) => row.net_sentiment_high, (row) => row.net_sentiment_low),
    mode: "lines",
    line: { width: 0, shape: "spline", smoothing: 0.5 },
    fill: "toself",
    fillcolor: faded(color, 0.12),
    hoverinfo: "skip",
  };
}

/** `marks` are `{start, end, color, text or hover}`: stretches to shade, such as a campaign or an alert. */
export function chart(label, traces, { start, end, marks = [], signed = false, zoom = true }) {
  const element = document.createElement("time-chart");
  const within = (time) => wallClock(Math.min(Math.max(time, start), end));
  const canDrag = zoom && matchMedia("(pointer: fine)").matches;
  element.setAttribute("role", "img");
  element.setAttribute("aria-label", label);
  element.figure = {
    data: traces,
    layout: {
      margin: { l: 0, r: 4, t: 18, b: 0, pad: 6 },
      font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: colour("muted") },
      paper_bgcolor: "rgba(0, 0, 0, 0)",
      plot_bgcolor: "rgba(0, 0, 0, 0)",
      showlegend: false,
      barmode: "stack",
      hovermode: "closest",
      hoverdistance: 80,
      hoverlabel: { bgcolor: colour("ink"), bordercolor: colour("ink"), font: { color: colour("card") }, align: "left" },
      dragmode: canDrag && "zoom",
      xaxis: {
        type: "date", range: [wallClock(start), wallClock(end)], fixedrange: !canDrag, showgrid: false,
        automargin: true, tickangle: 0,
        tickformatstops: [
          { dtickrange: [null, 86_399_999], value: "%H:%M\n%-d %b" },
          { dtickrange: [86_400_000, 1_300_000_000], value: "%-d %b" },
          { dtickrange: [1_300_000_001, null], value: "%b %Y" },
        ],
      },
      yaxis: {
        fixedrange: true, automargin: true, rangemode: "tozero", nticks: 6, tickformat: signed ? "+~r" : ",~r",
        // Keeps the ticks whole when there is little or nothing to show.
        autorangeoptions: { include: signed ? [-5, 5] : 5 },
        labelalias: { "+0": "0" }, gridcolor: colour("grid"), zerolinecolor: colour("edge"),
      },
      shapes: marks.map((mark) => ({
        type: "rect", layer: "below", yref: "paper", y0: 0, y1: 1, x0: within(mark.start), x1: within(mark.end),
        fillcolor: faded(mark.color, mark.text ? 0.07 : 0.13), line: { width: 0 },
      })),
      annotations: marks.map((mark) => ({
        text: mark.text ? plain(mark.text) : "▼", hovertext: mark.hover && plain(mark.hover),
        x: within(mark.start), xanchor: mark.text ? "left" : "center", yref: "paper", y: 1, yanchor: "bottom", showarrow: false,
        font: { color: mark.color },
      })),
    },
  };
  return element;
}

customElements.define("time-chart", class extends HTMLElement {
  #figure;
  #drawn;
  #sizes = new ResizeObserver(() => this.#draw());

  get figure() {
    return this.#figure;
  }

  set figure(figure) {
    this.#figure = figure;
    if (this.isConnected) this.#draw();
  }

  connectedCallback() {
    this.#sizes.observe(this);
  }

  disconnectedCallback() {
    this.#sizes.disconnect();
    this.#drawn = undefined;
    if (this.firstChild) window.Plotly.purge(this.firstChild);
    this.replaceChildren();
  }

  async #draw() {
    const Plotly = await loadPlotly();
    const layout = { ...this.#figure.layout, width: this.clientWidth, height: this.clientHeight };
    layout.xaxis = { ...layout.xaxis, nticks: Math.min(8, Math.max(5, Math.round(layout.width / 75))) };
    const wanted = JSON.stringify({ data: this.#figure.data, layout });
    if (!this.isConnected || wanted === this.#drawn) return;
    this.#drawn = wanted;
    const isNew = !this.firstChild;
    const plot = this.firstChild ?? this.appendChild(document.createElement("div"));
    const config = { displayModeBar: false, doubleClick: false, showTips: false, showAxisDragHandles: false };
    await Plotly.react(plot, { ...JSON.parse(wanted), config });
    if (!isNew || !plot.isConnected) return;
    plot.on("plotly_click", ({ points }) => navigate(postsHref(points[0].customdata)));
    plot.on("plotly_relayout", (change) => {
      const [from, to] = [0, 1].map((side) => change[`xaxis.range[${side}]`]?.slice(0, 16).replace(" ", "T"));
      if (from && to) navigate(href({ range: null, from, to }));
    });
  }
});
