// Streamlit adds a history entry for every change of the query, so Back would seem to do nothing.
// Keep one entry for each page.
if (!history.mfdemoPush) {
  history.mfdemoPush = history.pushState;
  history.pushState = (state, title, address) => {
    const samePage = new URL(address, location.href).pathname === location.pathname;
    (samePage ? history.replaceState : history.mfdemoPush).call(history, state, title, address);
  };
}
