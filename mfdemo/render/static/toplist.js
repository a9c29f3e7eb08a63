// The top ten at whichever step the player shows.
export default (component) => mountOnce(component, (root) => {
  const [summary, heading] = root.querySelectorAll(".mf-list-head span");
  const list = root.querySelector("ol");
  let data, drawn;

  function show() {
    const entries = data.lists[shared.shown ?? 0];
    list.classList.toggle("mf-waiting", !entries); // the server is recomputing this step
    if (!entries || entries === drawn) return;
    drawn = entries;
    const hits = entries.filter((entry) => entry[2]).length;
    summary.textContent = `Top ${entries.length} · finds ${hits} of ${data.hidden} held out`;
    summary.title = data.hitMeans;
    heading.textContent = shared.shown ? data.heading : "untrained: chance alone";
    list.innerHTML = entries.map(([item]) => data.rows[item]).join("") || data.empty; // escaped by the server
    list.querySelectorAll(".mf-score").forEach((score, place) => { score.textContent = entries[place][1]; });
    root.dataset.listener = data.listener;
  }

  window.addEventListener("mfdemo-step", show);
  return {
    update(next) { data = next.data; show(); },
    destroy() { window.removeEventListener("mfdemo-step", show); },
  };
});
