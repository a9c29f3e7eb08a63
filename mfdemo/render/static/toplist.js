// The top ten at whichever step the player shows.
function toplist(root) {
  const [summary, heading] = root.querySelectorAll(".mf-list-head span");
  const list = root.querySelector("ol"), foot = root.querySelector(".mf-list-foot");
  let data, drawn, choose;

  // The server's templates have escaped all the HTML.
  function show() {
    if (!data) return;
    const step = shared.shown ?? 0;
    // A published lecture keeps the lists of some steps only.
    const listed = data.inDeck ? Math.max(...Object.keys(data.lists).filter((at) => at <= step)) : step;
    const entries = data.lists[listed];
    heading.textContent = listed === step ? data.heading : `at step ${listed}`;
    const line = (data.shares[step] ?? data.shares.other ?? "") + (step === data.chosen ? data.why : "");
    if (foot.shown !== line) foot.innerHTML = foot.shown = line;
    list.classList.toggle("mf-waiting", !entries); // the server is recomputing this step
    if (!entries || entries === drawn) return;
    drawn = entries;
    const hits = entries.filter((entry) => entry[2]).length;
    summary.textContent = `Top ${entries.length} · ${hits} of ${data.hidden} possible hits`;
    summary.title = data.hitMeans;
    list.innerHTML = entries.map(([item]) => data.rows[item]).join("") || data.empty;
    list.querySelectorAll(".mf-score").forEach((score, place) => { score.textContent = entries[place][1]; });
    root.dataset.listener = data.listener;
  }

  foot.onclick = ({ target }) => target.closest("button") && choose("switched", data.run);
  window.addEventListener("mfdemo-step", show);
  return {
    update(next) { data = next.data; choose = next.setTriggerValue; show(); },
    destroy() { window.removeEventListener("mfdemo-step", show); },
  };
}
