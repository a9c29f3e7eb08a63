// A phone in a room. Each tap is saved here first, and sent until the server has confirmed it.
const BATCH = 20, RETRY = 1500, REFRESH = 2500, IDLE = 10000, PATIENCE = 8000, DOUBLE_TAP = 300;
const code = location.pathname.split("/").pop().toUpperCase().replace(/[^A-Z0-9]/g, ""), shelf = `mfdemo ${code}`;
const one = (selector) => document.querySelector(selector);
const make = (tag, text, ...children) => { const element = document.createElement(tag); element.append(text, ...children); return element; };

function stored() {
  try { return JSON.parse(localStorage.getItem(shelf)); } catch { return null; }
}
function fresh() {
  const token = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return { token, taps: [], room: null, listing: false };
}
let me = stored() ?? fresh(), sending = false, timer, ended = false;
function save() {
  try { ended ? localStorage.removeItem(shelf) : localStorage.setItem(shelf, JSON.stringify(me)); } catch { /* storage is off */ }
}

// What the server has confirmed, with the taps that are still on their way.
function answers() {
  const all = new Map(me.room.answers);
  for (const [, item, value] of me.taps) { all.delete(item); if (value !== null) all.set(item, value); }
  return all;
}

async function call(name, body) {
  const stop = new AbortController();
  setTimeout(() => stop.abort(), PATIENCE);
  const response = await fetch(name, { method: "POST", body: JSON.stringify({ token: me.token, ...body }), signal: stop.signal });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.problem), { status: response.status });
  return reply;
}

async function send() {
  if (sending || ended) return;
  sending = true;
  clearTimeout(timer);
  const token = me.token, withList = isListing();
  let wait = null;
  try {
    const reply = await (me.room ? call("sync", { taps: me.taps.slice(0, BATCH), list: withList }) : call("join", { code, key: location.hash.slice(1) }));
    if (token === me.token && !ended) {
      me.room = { ...me.room, ...reply };
      me.taps = me.taps.filter(([number]) => number > reply.heard);
      one("#status").textContent = "";
      wait = me.taps.length || (isListing() && !withList) ? 0 : isListing() ? REFRESH : IDLE;
    }
  } catch (error) {
    if ([400, 404, 409, 410].includes(error.status)) end(error.message, error.status === 409);
    else one("#status").textContent = error.status ? error.message : "No connection. Your answers are kept, and will follow.";
    wait = RETRY + 1000 * Math.random();
  }
  sending = false;
  save();
  show();
  if (wait !== null) timer = setTimeout(send, wait);
}

function tap(item, value) {
  me.taps.push([Math.max(me.room.heard, ...me.taps.map(([number]) => number)) + 1, item, value]);
  me.listing = value !== null && answers().size === enough();
  save();
  show();
  send();
}

function end(message, mayRejoin) {
  if (ended) return;
  ended = true;
  one("#ended h1").textContent = message;
  one("#again").hidden = !mayRejoin;
  one("#status").textContent = "";
  save();
  show();
}

const next = () => { const given = answers(); return me.room.order.find((item) => !given.has(item)); };
const enough = () => Math.min(20, Math.round(2 * me.room.items.length / 3)); // leaves some to suggest
const isListing = () => Boolean(me.room) && (me.listing || next() === undefined);

function reveal(given) {
  const [item, value] = [...given].at(-1) ?? [], guesses = me.room.bets[item];
  if (item === undefined) return ["Before each tap, three guessers commit to a guess. You see theirs afterwards."];
  if (!value) return [`You don't know ${me.room.items[item]}, so there is no bet.`];
  const said = make("b", `You gave ${me.room.items[item]} a ${value}.`);
  if (me.taps.some((waiting) => waiting[1] === item)) return [said];
  if (!guesses) return [said, make("p", "No bet: the room had too few answers, or you changed this one.")];
  const least = Math.min(...guesses.map((guess) => Math.abs(guess - value)));
  return [said, ...guesses.map((guess, n) => {
    const closest = Math.abs(guess - value) - least < 0.01;
    return Object.assign(make("p", make("span", me.room.guessers[n] + (closest ? " ✓" : "")), guess.toFixed(1)), { className: closest ? "closest" : "" });
  })];
}

function show() {
  const open = Boolean(me.room) && !ended, listing = open && isListing();
  for (const [part, shown] of [["#rate", open && !listing], ["#results", listing], ["#ended", ended], ["footer", open]]) one(part).hidden = !shown;
  one("header").hidden = ended;
  if (!open) return;
  const { handle, items, list, twin, model } = me.room, given = answers(), name = items[next()] ?? "";
  one("#handle").textContent = handle;
  one("#count").textContent = `${given.size} answered`;
  Object.assign(one("progress"), { max: given.size < enough() ? enough() : items.length, value: given.size });
  if (one("#item").textContent !== name) Object.assign(one("#item"), { textContent: name, className: name.length > 28 ? "long" : "" });
  for (const button of document.querySelectorAll(".undo")) button.disabled = !given.size;
  for (const box of document.querySelectorAll(".reveal")) box.replaceChildren(...reveal(given));
  one("#to-list").hidden = given.size < Math.min(5, enough());
  one("#more").disabled = !name;
  const unrated = (list ?? []).filter((entry) => !given.get(items.indexOf(entry.name)));
  one("ol").replaceChildren(...unrated.map((entry) => make("li", make("span", make("b", entry.name), make("small", entry.reason)), make("b", entry.guess))));
  one("#note").textContent = !list ? "Your list comes when a few more people have answered." : unrated.length ? model : "You have rated everything that the room has, so there is nothing left to suggest.";
  one("#twin").replaceChildren(...(twin ? ["Your taste twin is ", make("b", twin), "."] : []));
}

// The second half of a double tap would answer for an item that nobody has read yet.
const keys = [...document.querySelectorAll("#stars button, #unknown")];
const rest = (resting) => keys.forEach((key) => key.setAttribute("aria-disabled", resting));
for (const key of keys) key.onclick = () => {
  if (key.getAttribute("aria-disabled") === "true") return;
  rest(true);
  setTimeout(rest, DOUBLE_TAP, false);
  tap(next(), Number(key.value));
};
for (const button of document.querySelectorAll(".undo")) button.onclick = () => tap([...answers().keys()].at(-1), null);
for (const [button, listing] of [["#to-list", true], ["#more", false]]) one(button).onclick = () => { me.listing = listing; save(); show(); send(); };
one("#again").onclick = () => { [me, ended] = [fresh(), false]; save(); show(); send(); };
one("#delete").onclick = async () => {
  if (!confirm("Delete all your answers from this room?")) return;
  try {
    await call("leave", {}).catch((error) => { if (error.status !== 410) throw error; });
    end("Your answers are deleted.", true);
  } catch {
    one("#status").textContent = "No connection, so nothing is deleted yet. Try again.";
  }
};
// Scanning the code twice opens a second tab. Both are the same person.
addEventListener("storage", (event) => { if (event.key === shelf && stored()) { me = stored(); show(); } });
addEventListener("online", send);
document.addEventListener("visibilitychange", () => { if (!document.hidden) { me = stored() ?? me; send(); } });
save();
show();
send();
