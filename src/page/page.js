"use strict";
// Draws each figure of a report from the JSON inside it.

// Okabe and Ito's colours, which colour-blind readers can tell apart.
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
// A legend strokes 40 pixels out and back. These patterns land on themselves, so their gaps stay.
const DASHES = { dashed: [8, 4], dotted: [2, 4] };
const colourOf = (number) => (number < 0 ? "#7b8794" : PALETTE[number % PALETTE.length]);

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

function datasetsOf(series, log) {
  const colour = colourOf(series.colour);
  const points = (ys) => ys.map((y, k) => ({ x: series.x[k], y: log && y <= 0 ? null : y }));
  const marked = series.style === "points" || series.style === "marked";
  const line = {
    label: series.name,
    data: points(series.y),
    borderColor: colour,
    backgroundColor: "transparent",
    pointBackgroundColor: colour,
    pointBorderWidth: 0,
    borderWidth: 2,
    borderDash: DASHES[series.style] ?? [],
    showLine: series.style !== "points",
    pointRadius: marked ? 2.5 : 0,
    pointHitRadius: 6,
  };
  if (series.low.length === 0) return [line];
  const edge = { label: "", showLine: true, borderWidth: 0, pointRadius: 0, pointHitRadius: 0 };
  const band = { ...edge, data: points(series.high), fill: "+1", backgroundColor: colour + "30" };
  return [line, band, { ...edge, data: points(series.low) }];
}

function axisOf(title, log) {
  const axis = { type: log ? "logarithmic" : "linear", title: { display: title !== "", text: title } };
  if (!log) return axis;
  // Decades only, unless there are too few of them.
  axis.afterBuildTicks = (scale) => {
    const decades = scale.ticks.filter(({ value }) => Math.abs(Math.log10(value) % 1) < 1e-9);
    if (decades.length > 1) scale.ticks = decades;
  };
  const label = (value) => (value >= 1e6 ? value.toExponential() : value.toLocaleString("en"));
  return { ...axis, ticks: { callback: label } };
}

function drawLines(canvas, figure, log) {
  const legend = {
    display: figure.series.length > 1,
    labels: { boxHeight: 0.01, filter: (item) => item.text !== "" },
  };
  return new Chart(canvas, {
    type: "scatter",
    data: { datasets: figure.series.flatMap((series) => datasetsOf(series, log)) },
    options: { scales: { x: axisOf(figure.x, log), y: axisOf(figure.y, log) }, plugins: { legend } },
  });
}

function drawLinesWithSwitch(canvas, figure, caption) {
  let chart = drawLines(canvas, figure, figure.log);
  if (!figure.log) return;
  const label = caption.appendChild(document.createElement("label"));
  const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
  label.append(box, " logarithmic axes");
  box.onchange = () => {
    chart.destroy();
    chart = drawLines(canvas, figure, box.checked);
  };
}

function drawBars(canvas, figure) {
  const bars = { data: figure.values, backgroundColor: colourOf(figure.colour) };
  new Chart(canvas, {
    type: "bar",
    data: { labels: figure.names, datasets: [bars] },
    options: { plugins: { legend: { display: false } } },
  });
}

function drawPicture(canvas, figure) {
  canvas.height = figure.rows;
  canvas.width = figure.values.length / figure.rows;
  const largest = figure.values.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-300);
  const context = canvas.getContext("2d");
  figure.values.forEach((value, k) => {
    context.fillStyle = `rgba(${value > 0 ? "190,30,45" : "20,90,170"},${Math.abs(value) / largest})`;
    context.fillRect(k % canvas.width, Math.floor(k / canvas.width), 1, 1);
  });
}

const DRAW = { lines: drawLinesWithSwitch, bars: drawBars, picture: drawPicture };
for (const element of document.querySelectorAll("figure")) {
  const figure = JSON.parse(element.querySelector("script").textContent);
  DRAW[figure.kind](element.querySelector("canvas"), figure, element.querySelector("figcaption"));
}
