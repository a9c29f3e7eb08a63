// Draws a figure in the colours and type size of the element that holds it.
function draw(element, figure, extra = {}) {
  const look = getComputedStyle(element);
  const size = parseFloat(look.fontSize);
  const paper = look.getPropertyValue("--st-background-color").trim() || "#fff";
  const faint = "rgba(133,139,152,0.18)";
  const axis = {
    gridcolor: faint, linecolor: "rgba(133,139,152,0.6)", showline: true, zeroline: false,
    automargin: true, title: { standoff: size * 0.5 },
  };
  const template = {
    layout: {
      font: { family: look.fontFamily, size, color: look.color },
      paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
      hoverlabel: { bgcolor: paper, bordercolor: faint, font: { color: look.color, size }, namelength: -1 },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#858b98", activecolor: look.color },
      xaxis: axis, yaxis: axis,
    },
  };
  const layout = structuredClone(figure.layout);
  for (const note of layout.annotations ?? []) if (note.name === "plate") Object.assign(note, { bgcolor: paper, opacity: 0.85 });
  const shadow = ["-1px -1px", "1px -1px", "-1px 1px", "1px 1px"].map((at) => `${at} 2px ${paper}`).join(",");
  const traces = figure.data.map((trace) => (trace.meta === "halo" ? { ...trace, textfont: { ...trace.textfont, shadow } } : trace));
  const margin = { l: size * 3.8, r: size * (layout.meta?.right ?? 1), t: size * 2.3, b: size * 3.2 };
  // The levels' labels come from the lowest up, and each needs a line of its own.
  let lowest = -Infinity;
  for (const note of layout.annotations?.filter((note) => note.name === "level") ?? []) {
    const [low, high] = layout.yaxis.range, tall = (extra.height ?? layout.height ?? element.clientHeight) - margin.t - margin.b;
    note.y = Math.max(note.y, lowest);
    lowest = note.y + (high - low) * size / Math.max(tall, 5 * size);
  }
  if (extra.width < 30 * size && layout.xaxis.type === "log" && layout.xaxis.tickvals?.length > 5) {
    for (const ticks of ["tickvals", "ticktext"]) layout.xaxis[ticks] = layout.xaxis[ticks].filter((_, n) => n % 2 === 0);
  }
  // On a slide or a touch screen, a swipe should scroll the page and not zoom the chart.
  const inert = element.closest(".mf-deck") || matchMedia("(pointer: coarse), (max-width: 640px)").matches;
  if (inert) layout.dragmode = false;
  return Plotly.react(element, traces, { template, margin, ...layout, ...extra }, {
    ...(inert && { displayModeBar: false }),
    displaylogo: false, modeBarButtons: [["resetScale2d", "toImage"]], showTips: false,
    doubleClick: "reset", typesetMath: false, staticPlot: Boolean(element.dataset.still),
  });
}
