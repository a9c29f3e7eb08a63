// The pieces that scenes are made of: a slider, a row of choices, the small table and the plane.
const all = (within, selector) => [...within.querySelectorAll(selector)];
const isTold = (screen) => screen.classList.contains("mf-is-told");
const fixed = (x, digits) => (Number(x.toFixed(digits)) || 0).toFixed(digits).replace("-", "−");
const dot = (u, v) => u.reduce((sum, x, j) => sum + x * v[j], 0);

// A slider over a list of stops. It keeps its place when its scene is left and opened again.
function slider(screen, setting, stops, start, moved) {
  const label = screen.querySelector(`[data-setting=${setting}]`), input = label.querySelector("input");
  const control = {
    input, label,
    get at() { return Number(input.value); },
    get value() { return stops[control.at]; },
    set(at, newStops = stops) {
      stops = newStops;
      Object.assign(input, { max: stops.length - 1, value: at });
      label.querySelector("output").textContent = control.value;
      input.setAttribute("aria-valuetext", control.value);
    },
  };
  control.set(input.max ? control.at : start);
  input.oninput = () => { control.set(control.at); moved(); };
  return control;
}

function choice(group, changed) {
  const buttons = all(group, "button");
  const pick = (value) => buttons.forEach((button) => button.setAttribute("aria-pressed", button.value === value));
  const control = { get value() { return group.querySelector("[aria-pressed=true]")?.value; } };
  pick(control.value ?? buttons[0].value);
  for (const button of buttons) button.onclick = () => { pick(button.value); changed(); };
  return control;
}

function menu(screen, names, changed) {
  const select = screen.querySelector("select[aria-label=Listener]");
  if (!select.length) select.append(...names.map((name) => new Option(name)));
  select.onchange = changed;
  return select;
}

// Known plays are large. With U and V, each cell also shows its prediction u·v.
function fillTable(screen, R, { U, V, look = () => "" } = {}) {
  all(screen, ".mf-toy tbody tr").forEach((row, u) => all(row, "td").forEach((cell, i) => {
    const known = R[u][i], predicted = U && dot(U[u], V[i]);
    cell.querySelector("b").textContent = known ?? "";
    cell.querySelector("i").textContent = U ? fixed(predicted, Math.abs(predicted) < 99 ? 1 : 0) : "";
    cell.className = `${known === null ? "mf-blank" : ""} ${look(u, i)}`;
    cell.style.setProperty("--heat", (known ?? 0) / 9);
  }));
}

function showVectors(screen, U, V) {
  const write = (cells, vectors) => cells.forEach((cell, n) => { cell.textContent = vectors[n].map((x) => fixed(x, 1)).join(", "); });
  write(all(screen, ".mf-toy tbody th small"), U);
  write(all(screen, ".mf-toy thead th small"), V);
}

const UNIT = 100, EDGE = 4.25; // the plane's pixels for 1, and how far it shows
const onPlane = ([x, y]) => { const shrink = Math.max(1, x / EDGE, y / EDGE); return [UNIT * x / shrink, -UNIT * y / shrink]; };

function pointAt(plane, vector, label) {
  const [x, y] = onPlane(vector), who = plane.querySelector(".mf-who"), right = x > 230;
  plane.querySelector(".mf-arrow").setAttribute("d", `M0 0L${x} ${y}`);
  plane.querySelector(".mf-handle").setAttribute("transform", `translate(${x} ${y})`);
  who.setAttribute("transform", `translate(${x + (right ? -14 : 22)} ${y - (right ? 14 : y < -400 ? -8 : 14)})`);
  who.setAttribute("text-anchor", right ? "end" : "start");
  who.textContent = label;
}
