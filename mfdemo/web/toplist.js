// The top ten at whichever step the player shows.
export default (component) => mountOnce(component, (root) => {
  const [summary, heading] = root.querySelectorAll(".mf-list-head span");
  const list = root.querySelector("ol");
  let data, drawn;

  const element = (name, className, textContent) => Object.assign(document.createElement(name), { className, textContent });

  function line([item, score, hit]) {
    const [name, genre] = data.items[item];
    const entry = element("span", "mf-entry", "");
    entry.append(Object.assign(element("b", "", name), { title: name }), element("small", "", genre));
    if (hit) entry.append(Object.assign(element("span", "mf-hit", "✓ hit"), { title: data.hitMeans }));
    const row = element("li", "", "");
    row.append(entry, element("span", "mf-score", score));
    return row;
  }

  function show() {
    const entries = data.lists[shared.shown ?? 0];
    list.classList.toggle("mf-waiting", !entries); // the server is recomputing this step
    if (!entries || entries === drawn) return;
    drawn = entries;
    const hits = entries.filter((entry) => entry[2]).length;
    summary.textContent = `Top ${entries.length} · finds ${hits} of ${data.hidden} held out`;
    summary.title = data.hitMeans;
    heading.textContent = shared.shown ? data.heading : "untrained: chance alone";
    list.replaceChildren(...(entries.length ? entries.map(line) : [element("p", "", data.empty)]));
    root.dataset.listener = data.listener;
  }

  window.addEventListener("mfdemo-step", show);
  return {
    update(next) { data = next.data; show(); },
    destroy() { window.removeEventListener("mfdemo-step", show); },
  };
});
