// What each kind of scene does with its pack. Every model here was fitted in Python.
const drawIn = (box, figure, more) => draw(box, figure, { ...sizeOf(box), ...more });
const say = (screen, selector, words) => { screen.querySelector(selector).textContent = words; };
const percent = (share) => `${Math.round(100 * share)}%`;

function guess(screen, toy) {
  const [u, i] = toy.asked, keys = all(screen, ".mf-keys button");
  for (const key of keys) key.onclick = () => {
    keys.forEach((each) => each.setAttribute("aria-pressed", each === key));
    const off = Math.abs(key.textContent - toy.answer);
    say(screen, ".mf-result", `It was ${toy.answer}. ${off ? `You missed by ${off}.` : "Exactly right."}`);
    tell(screen);
  };
  return {
    show() {
      fillTable(screen, toy.table.R, { look: (row, column) => (row === u && column === i ? "mf-asked" : "") });
      screen.querySelector(".mf-asked b").textContent = isTold(screen) ? toy.answer : "?";
    },
  };
}

function vectors(screen, toy) {
  const { R } = toy.table, tenths = Array.from({ length: 41 }, (_, n) => n / 10), plane = screen.querySelector(".mf-plane");
  const nearest = (vector) => vector.map((x) => Math.round(10 * Math.max(0, Math.min(x, 4))) / 10);
  // The visitor fits one listener by hand. The others start out solved.
  const state = (screen.state ??= { cell: toy.asked, U: toy.solved.map((u, n) => (n === toy.asked[0] ? [1, 1] : nearest(u))) });
  const move = (vector) => { state.U[state.cell[0]] = nearest(vector); show(); };
  const sliders = ["rock", "pop"].map((name) => slider(screen, name, tenths, 0, () => move(sliders.map((each) => each.value))));
  const miss = (u, vector) => {
    const squares = R[u].flatMap((plays, i) => (plays === null ? [] : [(plays - dot(vector, toy.V[i])) ** 2]));
    return Math.sqrt(squares.reduce((sum, x) => sum + x) / squares.length);
  };

  function show() {
    const [u, i] = state.cell, vector = state.U[u], v = toy.V[i], known = R[u][i], [a, b, c, d] = [...vector, ...v].map((x) => fixed(x, 1));
    fillTable(screen, R, { U: state.U, V: toy.V, look: (row, column) => (row !== u ? "mf-aside" : column === i ? "mf-asked" : "") });
    showVectors(screen, state.U, toy.V);
    pointAt(plane, vector, toy.listeners[u]);
    sliders.forEach((each, j) => each.set(Math.round(10 * vector[j])));
    say(screen, ".mf-worked", `${toy.listeners[u]} · ${toy.artists[i]} = ${a} × ${c} + ${b} × ${d} = ${fixed(dot(vector, v), 2)}${known === null ? "" : `, really ${known}`}`);
    say(screen, ".mf-miss-meter", `Typical miss ${fixed(miss(u, vector), 2)} · solved: ${fixed(miss(u, nearest(toy.solved[u])), 2)}`);
  }

  all(screen, ".mf-toy tbody tr").forEach((row, u) => all(row, "button").forEach((button, i) => {
    button.onclick = () => { state.cell = [u, i]; show(); };
  }));
  const follow = ({ clientX, clientY }) => {
    const point = new DOMPoint(clientX, clientY).matrixTransform(plane.getScreenCTM().inverse());
    move([point.x / UNIT, -point.y / UNIT]);
  };
  plane.onpointerdown = (event) => { plane.setPointerCapture(event.pointerId); follow(event); };
  plane.onpointermove = (event) => plane.hasPointerCapture(event.pointerId) && follow(event);
  return { show, told: () => move(toy.solved[state.cell[0]]) };
}

function objective(screen, toy) {
  let timer;
  const run = screen.querySelector(".mf-run"), solving = () => toy.solving[algorithm.value];
  const stop = () => { clearInterval(timer); timer = undefined; run.textContent = "Run"; };
  const algorithm = choice(screen.querySelector(".mf-choice"), () => { stop(); step.set(0, [...solving().steps.keys()]); show(); });
  const step = slider(screen, "step", [...solving().steps.keys()], 0, () => { stop(); show(); });
  const last = () => solving().steps.length - 1;
  const advance = (by) => { step.set(step.at + by); show(); if (step.at === last()) stop(); };

  function show() {
    const { steps, figure } = solving(), now = steps[step.at];
    fillTable(screen, toy.table.R, { ...now, look: (u, i) => (u === now.cell?.[0] && i === now.cell[1] ? "mf-asked" : "") });
    showVectors(screen, now.U, now.V);
    screen.querySelector(".mf-toy").dataset.solved = now.side ?? "";
    const parts = [now.fit, now.penalty].map((part) => Number(part.toFixed(1)));
    all(screen, ".mf-formula output").forEach((output, n) => { output.textContent = fixed(parts[n] ?? parts[0] + parts[1], 1); });
    say(screen, ".mf-readout", now.says);
    const data = figure.data.map((trace) => ({ ...trace, x: trace.x.slice(0, step.at + 1), y: trace.y.slice(0, step.at + 1) }));
    drawIn(screen.querySelector(".mf-figure"), { data, layout: figure.layout }, { shapes: [], showlegend: false, margin: { t: 8, r: 16, b: 0, l: 0, pad: 4 } });
  }

  screen.querySelector(".mf-once").onclick = () => { stop(); advance(1); };
  run.onclick = () => {
    if (timer) return stop();
    if (step.at === last()) step.set(0);
    run.textContent = "Pause";
    timer = last() > 100 ? setInterval(advance, 50, 2) : setInterval(advance, 450, 1);
  };
  function onKey(event) {
    if (event.key !== " " || event.target.matches("button")) return;
    event.preventDefault();
    run.click();
  }
  addEventListener("keydown", onKey);
  return { show, leave() { stop(); removeEventListener("keydown", onKey); } };
}

function holdout(screen, toy) {
  const state = (screen.state ??= { draw: 0 });
  const k = slider(screen, "k", toy.hiding[0].fits.map((fit) => fit.k), 0, show);
  function show() {
    const { hidden, fits, told } = toy.hiding[state.draw], fit = fits[k.at];
    fillTable(screen, toy.table.R, { ...fit, look: (u, i) => (hidden.some((cell) => cell[0] === u && cell[1] === i) ? "mf-hidden" : "") });
    say(screen, ".mf-on-train output", fixed(fit.train, 2));
    say(screen, ".mf-on-holdout output", fixed(fit.holdout, 2));
    say(screen, ".mf-told", told);
  }
  screen.querySelector(".mf-again").onclick = () => { state.draw = (state.draw + 1) % toy.hiding.length; show(); };
  return { show };
}

function flight(screen, toy) {
  const lam = slider(screen, "lam", toy.flight.map((stop) => stop.lam), 0, show), plane = screen.querySelector(".mf-plane");
  const longest = Math.max(...toy.flight[0].predicted);
  function show() {
    const { u, predicted } = toy.flight[lam.at];
    pointAt(plane, u, `Newt: ${u.map((x) => fixed(x, 1)).join(", ")}${u[1] > EDGE ? " ↑" : ""}`);
    plane.querySelector(".mf-trail").setAttribute("d", `M${toy.flight.slice(0, lam.at + 1).map((stop) => onPlane(stop.u)).join("L")}`);
    all(screen, ".mf-bars tbody tr").forEach((row, i) => {
      row.querySelector("i").style.width = `${75 * predicted[i] / longest}%`;
      say(row, "output", fixed(predicted[i], 1));
    });
  }
  return { show };
}

// The live page's player and list, showing runs out of a pack.
function playing(screen, advised) {
  const curve = player(screen.querySelector(".mf-player")), list = toplist(screen.querySelector(".mf-top"));
  return {
    show(pack, run, end, listener, name) {
      const { player: played, under, advice } = run.ends[end];
      screen.querySelector(".mf-history-slot").innerHTML = pack.histories[listener];
      list.update({ data: { ...run.lists[listener], ...under, rows: pack.rows[listener], inDeck: true } });
      const data = { ...played, run: name, view: name, inDeck: true, opening: { position: Infinity, playing: false } };
      curve.update({ data, setTriggerValue: () => advised(advice) });
    },
    leave() { curve.destroy(); list.destroy(); },
  };
}

function overfitting(screen, pack) {
  const lam = slider(screen, "lam", pack.stops, 0, show);
  const view = playing(screen, (advice) => { lam.set(pack.stops.indexOf(advice.lam)); show(); });
  function show() { view.show(pack, pack.runs[`${lam.at} 0`], 0, 0, `λ ${lam.at}`); }
  say(screen, ".mf-readout", pack.listener);
  return { show, leave: view.leave };
}

function stopping(screen, pack) {
  const curve = player(screen.querySelector(".mf-player"));
  const show = () => {
    const told = isTold(screen), opening = { position: told ? Infinity : 0, playing: false };
    curve.update({ data: { ...pack.player, run: `stopping ${told}`, inDeck: true, hideBest: !told, opening } });
  };
  say(screen, ".mf-readout", pack.about);
  return { show, leave: curve.destroy };
}

function test(screen, pack) {
  say(screen, ".mf-readout", pack.about);
  all(screen, ".mf-split i").forEach((part, n) => { part.style.flex = pack.shares[n]; });
  all(screen, ".mf-share-of").forEach((words, n) => { words.textContent = percent(pack.shares[n]); });
  return { show: () => all(screen, "output").forEach((output, n) => { output.textContent = n < 2 || isTold(screen) ? pack.scores[n] : "sealed"; }) };
}

function explorer(screen, pack) {
  const control = slider(screen, "value", pack.stops.map((stop) => stop.value), pack.start, show), boxes = all(screen, ".mf-figure");
  function show() {
    const stop = pack.stops[control.at], { figures, readout } = (!isTold(screen) && stop.before) || stop;
    say(screen, ".mf-readout", readout);
    boxes.forEach((box, n) => { box.hidden = !figures[n]; });
    figures.forEach((figure, n) => drawIn(boxes[n], figure));
  }
  return { show };
}

function whether(screen, pack) {
  const listener = menu(screen, pack.listeners, show);
  function show() {
    screen.querySelector(".mf-history-slot").innerHTML = pack.histories[listener.selectedIndex];
    all(screen, ".mf-pair > div").forEach((column, n) => {
      const side = pack.sides[n];
      column.querySelector(".mf-list-slot").innerHTML = side.lists[listener.selectedIndex];
      say(column, "output", isTold(screen) ? `${percent(side.share)} get a hit` : "");
      say(column, ".mf-source", side.about);
    });
  }
  return { show };
}

function play(screen, { algorithms, listeners }) {
  const group = screen.querySelector(".mf-choice"), footer = screen.querySelector("footer");
  if (!group.children.length) {
    for (const [value, { label }] of Object.entries(algorithms)) group.append(Object.assign(document.createElement("button"), { value, textContent: label }));
    footer.append(screen.querySelector("template").content);
  }
  const chosen = () => algorithms[algorithm.value];
  const algorithm = choice(group, () => {
    for (const [name, control] of Object.entries(sliders)) control.set(chosen().start[name], chosen().stops[name]);
    show();
  });
  const sliders = Object.fromEntries(Object.entries(chosen().stops).map(([name, stops]) => [name, slider(screen, name, stops, chosen().start[name], show)]));
  const listener = menu(screen, listeners, show), loaded = (screen.state ??= new Map());
  const view = playing(screen, (advice) => {
    for (const [name, value] of Object.entries(advice)) sliders[name].set(chosen().stops[name].indexOf(value));
    show();
  });
  let gone = false;
  const load = (name, urgent) => pack(name, urgent).then((runs) => loaded.set(name, runs));

  function show() {
    const { k, lam, eta, iterations } = sliders, name = `${algorithm.value} ${k.value}`, runs = loaded.get(name);
    eta.input.disabled = chosen().stops.eta.length < 2;
    if (eta.input.disabled) say(eta.label, "output", "none");
    screen.dataset.state = runs ? "ready" : "loading";
    if (!runs) return void load(name, true).then(() => gone || show());
    view.show(runs, runs.runs[`${lam.at} ${eta.at}`], iterations.at, listener.selectedIndex, [name, lam.at, eta.at, iterations.at].join());
  }

  // One at a time, so that unpacking never holds up a slider.
  (async () => {
    await Promise.resolve();
    for (const [name, { stops }] of Object.entries(algorithms)) for (const k of stops.k) if (!gone) await load(`${name} ${k}`, false);
    screen.dataset.complete = !gone;
  })();
  const live = footer.querySelector(".mf-live");
  if (live) live.onclick = () => tellApp({ live: { ...chosen().others, ...Object.fromEntries(Object.entries(sliders).map(([name, control]) => [name, control.value])) } });
  return { show, leave() { gone = true; view.leave(); } };
}

const still = (screen) => ({ show: () => screen.querySelector("[data-figure]") && drawStills() });
const SCENES = { guess, vectors, objective, holdout, flight, overfitting, stopping, test, explorer, whether, play, still };
