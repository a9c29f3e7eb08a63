function chart(root) {
  let latest, listening = false, gone = false, drawn;

  async function redraw() {
    await loadPlotly(latest.data.plotly);
    if (gone || !root.clientWidth) return;
    const { figure, view, clickable } = latest.data;
    const wanted = JSON.stringify([figure, sizeOf(root), getComputedStyle(root).color]);
    if (wanted === drawn) return;
    drawn = wanted;
    await draw(root, figure, { uirevision: view, ...sizeOf(root) });
    if (clickable && !listening) {
      listening = true;
      root.on("plotly_click", ({ points }) => {
        const chosen = points.find((point) => point.customdata);
        if (chosen) latest.setTriggerValue("clicked", chosen.customdata);
      });
    }
  }

  const release = followSize(root, redraw);
  return {
    update(next) {
      latest = next;
      root.style.height = next.data.height;
      root.setAttribute("aria-label", next.data.label);
      root.classList.toggle("mf-clickable", next.data.clickable);
      redraw();
    },
    destroy() { gone = true; release(); },
  };
}
