// Keeps the page up to date. Only the parts that changed are replaced, so a reader keeps their
// place, their selection and the parts that they opened or closed.

const main = document.querySelector("main");
const sources = new WeakMap(); // Each part's HTML as the server sent it.
let run;

function show(view) {
  const template = document.createElement("template");
  template.innerHTML = view.body; // The server has escaped all text, and the CSP backs that up.
  if (run && run !== view.run) main.replaceChildren();
  run = view.run;
  document.title = view.title;

  const old = new Map([...main.children].map((part) => [part.id, part]));
  const parts = [...template.content.children].map((part) => {
    const before = old.get(part.id);
    const source = part.outerHTML;
    if (sources.get(before) === source) return before;
    if (before?.tagName === "DETAILS") part.open = before.open;
    for (const fold of before?.querySelectorAll(".folded[open]") ?? []) {
      part.querySelector(`#${fold.parentElement.id} > .folded`)?.toggleAttribute("open", true);
    }
    sources.set(part, source);
    return part;
  });

  const wasAtEnd = scrollY > 0 && scrollY + innerHeight >= document.body.scrollHeight - 8;
  for (const part of old.values()) if (!parts.includes(part)) part.remove();
  parts.forEach((part, n) => {
    if (main.children[n] !== part) main.insertBefore(part, main.children[n] ?? null);
  });
  if (wasAtEnd) scrollTo(0, document.body.scrollHeight);
}

const events = new EventSource("events");
events.onmessage = (event) => show(JSON.parse(event.data));
events.onopen = () => document.body.classList.remove("offline");
events.onerror = () => document.body.classList.add("offline");
