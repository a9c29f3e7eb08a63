// Asks the server for more of a long job, once the page has caught up with the last part.
export default ({ data, setTriggerValue }) => {
  clearTimeout(window.mfdemoPulse);
  window.mfdemoPulse = setTimeout(() => setTriggerValue("more", data), 10);
  return () => clearTimeout(window.mfdemoPulse);
};
