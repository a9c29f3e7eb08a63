// Turns the pages of the lecture or the pitch, and fetches each scene's pack of numbers.
const screens = [...document.querySelectorAll("main > section")];
const hosted = Boolean(document.body.dataset.hosted); // inside the app, which computes packs on demand
const tellApp = (message) => hosted && parent.postMessage(message, "*");

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const packs = new Map(), arrivals = new Map();
let queue = []; // the packs that the app still owes us, most urgent first

function pack(name, urgent = true) {
  if (!packs.has(name)) {
    const text = hosted
      ? new Promise((arrive) => { arrivals.set(name, arrive); queue.push(name); })
      : Promise.resolve(document.querySelector(`[data-pack="${name}"]`).textContent);
    packs.set(name, text.then(unpacked).then(JSON.parse));
    if (queue.length === 1) tellApp({ wanted: name });
  }
  if (urgent && queue.indexOf(name) > 0) {
    queue = [name, ...queue.filter((other) => other !== name)];
    tellApp({ wanted: name });
  }
  return packs.get(name);
}

let plotlyIsAt;
const plotlyAddress = new Promise((resolve) => { plotlyIsAt = resolve; });
async function withPlotly() {
  if (hosted) return loadPlotly(await plotlyAddress);
  shared.plotly ??= unpacked(document.querySelector("[data-pack=plotly]").textContent).then((code) => {
    document.head.append(Object.assign(document.createElement("script"), { textContent: code }));
  });
  return shared.plotly;
}

let current, scene;
async function open(screen, { focus = true, announce = true } = {}) {
  if (!screen || screen === current) return;
  scene?.leave?.();
  [current, scene] = [screen, undefined];
  screens.forEach((each, n) => {
    each.hidden = each !== screen;
    links[n].setAttribute("aria-current", each === screen);
  });
  for (const button of turners) button.disabled = !neighbour(Number(button.dataset.go));
  scrollTo(0, 0);
  if (announce && hosted) tellApp({ visited: screen.id });
  else if (announce) location.replace(`${location.href.split("#")[0]}#${screen.id}`);
  if (focus) screen.querySelector("h1").focus({ preventScroll: true });

  screen.dataset.state = "loading";
  const needs = screen.dataset.needs, charts = screen.querySelector(".mf-figure, .mf-plot");
  const [numbers] = await Promise.all([needs && pack(needs), charts && withPlotly()]);
  if (current !== screen || scene) return;
  screen.dataset.state = "ready";
  if (numbers?.told) screen.querySelector(".mf-told").textContent = numbers.told;
  scene = SCENES[screen.dataset.kind](screen, numbers);
  scene.show();
}

function tell(screen) {
  screen.classList.add("mf-is-told");
  scene?.told?.();
  scene?.show();
}

const neighbour = (by) => screens[screens.indexOf(current) + by];
const addressed = (id) => screens.find((screen) => screen.id === id);
const turners = document.querySelectorAll("[data-go]");
const links = screens.map((screen) => {
  const title = screen.querySelector("h1").textContent;
  const link = Object.assign(document.createElement("button"), { textContent: screen.dataset.number, title, onclick: () => open(screen) });
  document.querySelector("nav ol").appendChild(document.createElement("li")).append(link);
  return link;
});
for (const button of turners) button.onclick = () => open(neighbour(Number(button.dataset.go)));
for (const button of document.querySelectorAll(".mf-tell")) {
  button.onclick = () => { tell(current); current.querySelector(".mf-told").focus(); };
}

const about = document.querySelector("#about");
function turn(key) {
  about.close();
  const by = key === "PageDown" || key === "ArrowRight" ? 1 : -1;
  const long = key.startsWith("Page") && current.querySelector(".mf-appendix .mf-stage"), before = long?.scrollTop;
  if (long) long.scrollTop += 0.9 * by * long.clientHeight;
  if (!long || long.scrollTop === before) open(neighbour(by));
}
addEventListener("keydown", (event) => {
  const sideways = /Arrow(Left|Right)/.test(event.key) && !event.target.closest("input, select");
  if (event.altKey || event.ctrlKey || event.metaKey || !(sideways || event.key.startsWith("Page"))) return;
  event.preventDefault();
  turn(event.key);
}, true);

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  scene?.show();
}
document.querySelector("#theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
document.querySelector("#about-button").onclick = () => about.showModal();
Object.assign(document.querySelector("#full"), {
  hidden: !document.fullscreenEnabled,
  onclick: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
});
addEventListener("resize", () => scene?.show());
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);

// Paper shows every screen at once, so their charts must be there before anyone prints.
const drawStills = () => document.querySelectorAll("[data-figure]").forEach((box) => {
  const { width, height, fontSize } = getComputedStyle(box), size = (length, fallback) => (length.endsWith("px") ? parseFloat(length) : fallback);
  draw(box, JSON.parse(box.dataset.figure), { width: size(width, 680), height: size(height, 20 * parseFloat(fontSize)) });
});
if (document.querySelector("[data-figure]")) {
  withPlotly().then(drawStills);
  matchMedia("print").onchange = () => window.Plotly && drawStills();
}

if (hosted) {
  let appIsDark;
  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    if (data.key) return turn(data.key);
    plotlyIsAt(data.plotly);
    if (data.dark !== appIsDark) setTheme((appIsDark = data.dark));
    const first = !current;
    open(addressed(data.scene), { focus: false, announce: false });
    if (first) for (const screen of screens) pack(screen.dataset.needs, false);
    if (queue.includes(data.pack?.name)) {
      arrivals.get(data.pack.name)(data.pack.text);
      queue = queue.filter((name) => name !== data.pack.name);
      tellApp({ wanted: queue[0] ?? null });
    }
  });
  tellApp({ ready: true });
} else {
  const follow = () => open(addressed(location.hash.slice(1)) ?? screens[0], { focus: false, announce: false });
  addEventListener("hashchange", follow);
  follow();
}
