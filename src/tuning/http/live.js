// The live page. It follows page.js, which draws its charts, and writes users' text only as text.

const STATES = {
  tuning: "Tuning", gaining: "Gaining", costing: "Costing", running: "Confirming", better: "Confirmed",
  worse: "Refuted", unclear: "Not confirmed", paused: "Paused", broken: "Cannot be read",
};
const MOST_SUMMARIES = 60;
const $ = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const rounded = (number) => number?.toLocaleString("en", { maximumSignificantDigits: 3 }) ?? "–";
const dark = matchMedia("(prefers-color-scheme: dark)");

let token = sessionStorage.getItem("token");
let turn = 0; // a reply to an earlier turn is dropped
let timer, shown, lastHeard, paused;
let progress = []; // [time, results] over the last minute

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Leaves a part alone while its content stands, so that a reader's selection and scrolling stay. */
function fill(parent, content, build) {
  const key = JSON.stringify(content);
  if (parent.filledWith === key) return;
  parent.filledWith = key;
  const scrolled = parent.scrollTop;
  for (const canvas of parent.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
  parent.replaceChildren(...build(content));
  parent.scrollTop = scrolled;
}

function say(id, text) {
  fill($(id), text, () => (text ? [text] : []));
}

async function call(path, method = "GET") {
  const reply = await fetch("v1/studies" + path, {
    method,
    headers: { Authorization: "Bearer " + token },
    signal: AbortSignal.timeout(30000),
  });
  const body = await reply.json();
  if (!reply.ok) throw Object.assign(new Error(body.error), { status: reply.status });
  return body;
}

function hasVerdict({ verdict }) {
  return verdict.state !== "none" && !verdict.outdated;
}

function stateOf(status) {
  if (status.paused) return "paused";
  if (hasVerdict(status)) return status.verdict.state;
  if (status.so_far?.low > 0) return "gaining";
  return status.so_far?.high < 0 ? "costing" : "tuning";
}

function tableOf([head, ...rows], isMoved = () => false) {
  const cells = (row) => row.map((text, k) => element("td", { className: isMoved(row, k) ? "moved" : "" }, text));
  return element("table", {},
    element("tr", {}, ...head.map((text) => element("th", {}, text))),
    ...rows.map((row) => element("tr", {}, ...cells(row))));
}

function sectionOf({ heading, charts, tables }) {
  const figures = charts.map((small) =>
    element("figure", { className: small ? "small" : "wide" },
      element("figcaption"), element("div", {}, element("canvas", { role: "img" }))));
  const holders = Array.from({ length: tables }, () => element("div", { className: "scroll" }));
  return element("section", { className: "card" },
    element("h2", {}, heading), element("p", { className: "note" }),
    element("div", { className: "parts" }, ...figures, ...holders));
}

function redraw(holder, { title, figure }) {
  const canvas = holder.querySelector("canvas");
  holder.firstChild.textContent = canvas.ariaLabel = title;
  const key = JSON.stringify(figure);
  if (canvas.drawn === key) return;
  canvas.drawn = key;
  const chart = Chart.getChart(canvas) ?? drawLines(canvas, figure, false);
  chart.data.datasets = figure.series.flatMap((series) => datasetsOf(series, false));
  chart.options.scales = { x: axisOf(figure.x, false), y: axisOf(figure.y, false) };
  chart.update();
}

function showSections(parent, sections) {
  const outline = sections.map(({ heading, charts, tables }) =>
    ({ heading, charts: charts.map((chart) => chart.small), tables: tables.length }));
  fill(parent, [shown, dark.matches, outline], () => outline.map(sectionOf));
  sections.forEach(({ note, charts, tables }, k) => {
    const card = parent.children[k];
    card.querySelector(".note").textContent = note;
    card.querySelectorAll("figure").forEach((holder, n) => redraw(holder, charts[n]));
    card.querySelectorAll(".scroll").forEach((holder, n) => fill(holder, tables[n], (rows) => [tableOf(rows)]));
  });
}

function tilesOf(status) {
  const now = performance.now();
  progress = [...progress.filter(([time]) => time > now - 60000), [now, status.told]];
  const [since, before] = progress[0];
  const pace = now - since > 3000 ? count(Math.round(((status.told - before) * 60000) / (now - since))) : "–";
  const tiles = [["Results", count(status.told)], ["A minute", pace], ["Pending", count(status.pending)],
    ["Failed", count(status.failed)], ["Asks tuned", Math.round(100 * status.tuned_share) + "%"]];
  const gain = status.so_far;
  return gain ? [...tiles, ["Gain an ask", gain.low > 0 || gain.high < 0 ? rounded(gain.gain) : "unclear"]] : tiles;
}

function showStudy({ status, sentences, counts, settings, sections }) {
  paused = status.paused;
  say("badge", STATES[($("verdict").dataset.state = stateOf(status))]);
  say("lead", sentences[0]);
  say("pause", paused ? "Resume" : "Pause");
  $("confirm").disabled = paused || status.verdict.state === "running";
  fill($("tiles"), tilesOf(status), (tiles) =>
    tiles.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))));
  const hasToday = settings[0].at(-1) === "today";
  const beside = settings.map((row) => (hasToday ? [row[0], row.at(-1), ...row.slice(1, -1)] : row));
  fill($("settings"), beside, (rows) => [tableOf(rows, (row, k) => hasToday && k === 2 && row[2] !== row[1])]);
  fill($("notes"), [...sentences.slice(1), counts], (lines) => lines.map((line) => element("p", {}, line)));
  // Beside the settings go the charts that say most: of the gain if there are any, or else the loss.
  const lead = sections.find((section) => section.charts[0]?.small === false), last = sections.at(-1);
  const wide = lead.charts.filter((chart) => !chart.small), rest = lead.charts.splice(0).slice(wide.length);
  last.charts.push(...rest);
  showSections($("first"), [{ ...lead, heading: lead === last ? "The results" : lead.heading, charts: wide }]);
  showSections($("sections"), sections.filter((section) => section.charts.length + section.tables.length > 0));
}

async function summaryOf({ name }, place) {
  if (place >= MOST_SUMMARIES) return { name, state: "", lines: [] };
  try {
    const status = await call(`/${name}/status`);
    const gain = hasVerdict(status) ? status.verdict : status.so_far;
    const lines = [`${count(status.told)} results, ${count(status.pending)} pending, ${count(status.failed)} failed`];
    if (gain && gain.low !== null && gain.high !== null)
      lines.push(`Gain ${rounded(gain.gain)} (${rounded(gain.low)} to ${rounded(gain.high)})`);
    return { name, state: stateOf(status), lines };
  } catch (error) {
    return { name, state: "broken", lines: [error.message] };
  }
}

function showList(summaries) {
  const cardOf = ({ name, state, lines }) => {
    const card = element("a", { className: "card", href: "#study=" + name },
      element("span", { className: "badge" }, STATES[state] ?? ""), element("h2", {}, name),
      ...lines.map((line) => element("p", {}, line)));
    card.dataset.state = state;
    return card;
  };
  const none = element("p", {}, "No studies yet. Create one with rotund new, and it appears here.");
  fill($("list"), summaries, () => (summaries.length > 0 ? summaries.map(cardOf) : [none]));
}

function reveal(part, title) {
  for (const id of ["sign-in", "list", "study"]) $(id).hidden = id !== part;
  $("sign-out").hidden = part === "sign-in";
  say("title", title);
  document.title = title ? title + " · rotund" : "rotund";
}

function signOut(reason) {
  token = null;
  sessionStorage.removeItem("token");
  say("denied", reason);
  refresh();
}

/** Returns what shows the reply. */
async function load() {
  let name = new URLSearchParams(location.hash.slice(1)).get("study");
  if (name === null) {
    const { studies } = await call("");
    if (studies.length !== 1 || location.hash === "#all") {
      const summaries = await Promise.all(studies.map(summaryOf));
      return () => (reveal("list", "Studies"), showList(summaries));
    }
    history.replaceState(null, "", "#study=" + (name = studies[0].name));
  }
  const view = await call(`/${encodeURIComponent(name)}/view`);
  return () => {
    if (shown !== name) progress = [];
    shown = name;
    reveal("study", name);
    showStudy(view);
  };
}

function showLink(text, stale) {
  say("link", text);
  document.body.classList.toggle("stale", stale);
}

async function refresh() {
  const own = ++turn;
  clearTimeout(timer);
  if (token === null) return showLink("", false), reveal("sign-in", "");
  try {
    const show = await load();
    if (own !== turn) return;
    show();
    lastHeard = new Date();
    showLink("Live", false);
  } catch (error) {
    if (own !== turn) return;
    if (error.status === 401) return signOut("That is not the server's token.");
    const since = lastHeard ? ` (last update ${lastHeard.toLocaleTimeString()})` : "";
    showLink((error.status ? error.message : "The server does not answer") + since, true);
  }
  timer = setTimeout(refresh, document.hidden ? 30000 : $("list").hidden ? 1000 : 3000);
}

async function act(op) {
  try {
    say("refused", "");
    await call(`/${encodeURIComponent(shown)}/${op}`, "POST");
  } catch (error) {
    say("refused", error.message);
  }
  refresh();
}

function signIn(given) {
  if (!/^[ -~]+$/.test(given)) return signOut("That is not the server's token.");
  sessionStorage.setItem("token", (token = given));
  refresh();
}

/** A link may bring the token, which must not stay in the address bar. */
function follow() {
  const place = new URLSearchParams(location.hash.slice(1));
  const given = place.get("token");
  say("refused", "");
  if (given === null) return refresh();
  place.delete("token");
  history.replaceState(null, "", "#" + place);
  signIn(given);
}

function paint() {
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(name).trim();
  Object.assign(Chart.defaults, { color: colour("--faint"), borderColor: colour("--rule") });
  Chart.defaults.font.size = 0.8 * parseFloat(style.fontSize);
  PALETTE.splice(0, 2, colour("--blue"), colour("--red"));
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  signIn($("token").value.trim());
  $("token").value = "";
};
$("sign-out").onclick = () => signOut("");
$("confirm").onclick = () => act("confirm");
$("pause").onclick = () => act(paused ? "resume" : "pause");
dark.onchange = () => (paint(), refresh());
document.onvisibilitychange = refresh;
window.onhashchange = follow;
paint();
follow();
