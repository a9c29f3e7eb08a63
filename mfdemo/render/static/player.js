// Plays back the steps that the server has sent. Pacing happens here, so playing, pausing and
// scrubbing cost the server nothing, and a paused or finished page runs no timer.
const ICONS = { Play: "M7 4v16l13-8z", Pause: "M6 5h4v14H6zM14 5h4v14h-4z" };
const KEYS = { " ": "toggle", ArrowRight: "forward", PageDown: "forward", ArrowLeft: "back", PageUp: "back", r: "restart" };
const SLOWEST_STEP = 170, LONGEST_RUN = 6000, SHORTEST_FRAME = 50; // milliseconds at 1×

function player(root) {
  const [verdict, plot, scrubber, readout, speed, toggle] =
    [".mf-verdict-slot", ".mf-plot", "input", "output", "select", ".mf-main"].map((part) => root.querySelector(part));
  let data, choose, position = 0, playing = false, timer, gone = false;
  const newest = () => data.steps.length - 1;
  const atEnd = () => data.done && position >= newest();

  function reveal(trace) {
    const step = data.steps[position];
    if (trace.meta === "live") {
      const size = Array.from({ length: position + 1 }, (_, at) => (at === position ? 9 : 0));
      const marker = { size, opacity: 1, line: { width: 0 } };
      return { ...trace, x: trace.x.slice(0, position + 1), y: trace.y.slice(0, position + 1), mode: "lines+markers", marker, cliponaxis: false };
    }
    if (trace.meta === "best") {
      const holdout = data.figure.data[1];
      const textposition = holdout.x[step.best] < 0.08 * data.iterations ? "top right" : "top center";
      return { ...trace, x: [holdout.x[step.best]], y: [holdout.y[step.best]], textposition, visible: position > 0 && !data.hideBest };
    }
    return trace.meta === "end" ? { ...trace, visible: atEnd() } : trace;
  }

  function show() {
    const step = data.steps[position];
    const box = atEnd() ? data.verdict : step.verdict; // escaped by the server's template
    if (verdict.shown !== box) verdict.innerHTML = verdict.shown = box;
    Object.assign(scrubber, { max: data.done ? newest() : data.planned, value: position });
    readout.textContent = atEnd() && data.ending ? data.ending : `Step ${step.iteration} of ${data.iterations}`;
    const action = playing ? "Pause" : "Play";
    toggle.setAttribute("aria-label", action);
    toggle.querySelector("path").setAttribute("d", ICONS[action]);
    shared.positions.set(data.run, { position, playing });
    shared.shown = atEnd() ? data.chosen : position;
    window.dispatchEvent(new Event("mfdemo-step"));
    if (!window.Plotly) return;
    const figure = { data: data.figure.data.map(reveal), layout: data.figure.layout };
    draw(plot, figure, { uirevision: data.view, ...sizeOf(plot) });
    Object.assign(root.dataset, { run: data.run, position, state: atEnd() ? "finished" : action === "Pause" ? "playing" : "paused" });
  }

  function go(to, play) {
    clearTimeout(timer);
    timer = undefined;
    position = Math.max(0, Math.min(to, newest()));
    playing = play && !atEnd();
    show();
    // With no newer step to show yet, the next update from the server starts the timer again.
    if (!playing || position === newest() || !window.Plotly) return;
    const pace = Math.min(SLOWEST_STEP, LONGEST_RUN / data.planned) / shared.speed;
    const stride = Math.ceil(SHORTEST_FRAME / pace);
    timer = setTimeout(() => go(position + stride, true), pace * stride);
  }

  const actions = {
    restart: () => go(0, true),
    back: () => go(position - 1, false),
    forward: () => go(position + 1, false),
    toggle: () => (atEnd() ? go(0, true) : go(position, !playing)),
  };
  for (const button of root.querySelectorAll("[data-do]")) button.onclick = actions[button.dataset.do];
  // The box is redrawn at every step, so a click could start on one button and end on the next.
  verdict.onpointerdown = ({ target }) => target.closest("button") && go(position, false);
  verdict.onclick = ({ target }) => target.closest("button") && choose("advised", data.run);
  scrubber.oninput = () => go(Number(scrubber.value), false);
  speed.value = shared.speed;
  speed.onchange = () => { shared.speed = Number(speed.value); go(position, playing); };

  // A control that was reached by Tab keeps its own keys. One that was clicked gives them back.
  function onKey(event) {
    const target = event.target, action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || !data || event.ctrlKey || event.metaKey || event.altKey) return;
    if (data.inDeck && action !== "toggle" && action !== "restart") return; // those keys turn its pages
    const typing = target.closest("input:not([type=range], [type=checkbox]), textarea, dialog, [role=dialog], [role=listbox]");
    const own = event.key.startsWith("Arrow") ? "input, select, [role=slider], [role=radio]" : event.key === " " && "button, select, summary, a, [type=checkbox]";
    if (typing || (!shared.byPointer && own && target.closest(own))) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "keydown") actions[action]();
  }
  for (const type of ["keydown", "keyup"]) document.addEventListener(type, onKey, true);

  const release = followSize(plot, () => data && show());
  return {
    update(next) {
      const fresh = next.data.run !== data?.run;
      // More answers from a live room, with the same settings: keep the place, and don't replay.
      if (fresh && data?.series && data.series === next.data.series) shared.positions.set(next.data.run, { position: atEnd() ? Infinity : position, playing });
      data = next.data;
      choose = next.setTriggerValue;
      if (fresh) {
        const resumed = shared.positions.get(data.run) ?? data.opening ?? { position: 0, playing: true };
        shared.positions.clear();
        go(resumed.position, resumed.playing);
      } else if (timer === undefined) go(position, playing);
      if (!window.Plotly) loadPlotly(data.plotly).then(() => gone || go(position, playing));
    },
    destroy() {
      gone = true;
      clearTimeout(timer);
      for (const type of ["keydown", "keyup"]) document.removeEventListener(type, onKey, true);
      release();
    },
  };
}
