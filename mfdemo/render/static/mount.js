// What the chart and the player share: one copy of Plotly, and one set-up for each element.
if (!window.mfdemo) {
  window.mfdemo = { positions: new Map(), speed: 1, byPointer: false }; // how the focus got where it is
  addEventListener("pointerdown", () => { mfdemo.byPointer = true; }, true);
  addEventListener("keydown", ({ key }) => { mfdemo.byPointer &&= key !== "Tab"; }, true);
}
const shared = window.mfdemo;

function loadPlotly(url) {
  if (window.Plotly) return Promise.resolve();
  return (shared.plotly ??= new Promise((resolve, reject) => {
    // The app's page has already asked for it. The lecture's frame has not.
    const script = document.querySelector("script#plotly") ?? document.head.appendChild(Object.assign(document.createElement("script"), { src: url }));
    script.addEventListener("load", resolve);
    script.addEventListener("error", () => { delete shared.plotly; reject(new Error("Plotly did not load")); });
  }));
}

// Streamlit calls a component again on every update. `build` runs only the first time.
function mountOnce(component, build) {
  const root = component.parentElement.querySelector(".mf-root");
  root.mounted ??= build(root);
  root.mounted.update(component);
  return () => { root.mounted?.destroy(); delete root.mounted; };
}

function followSize(element, redraw) {
  const observer = new ResizeObserver(() => element.clientWidth && redraw());
  observer.observe(element);
  return () => { observer.disconnect(); window.Plotly?.purge(element); };
}

const sizeOf = (element) => ({ width: element.clientWidth, height: element.clientHeight });
