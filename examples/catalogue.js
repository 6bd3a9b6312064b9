// The page's state is its URL's query, so any search can be linked to.
const asked = new URLSearchParams(location.search);
const byId = (id) => document.getElementById(id);
let latest = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children); // strings become text, never markup
  return made;
}

function change(name, value) {
  asked.delete("offset");
  if (value) asked.set(name, value);
  else asked.delete(name);
  history.replaceState(null, "", `?${asked}`);
  scrollTo(0, 0);
  search();
}

function facet([name, counts]) {
  // A chosen value stays in view, so that it can be unchosen.
  const isHidden = asked.has(name) && !counts.some(([value]) => value === asked.get(name));
  const buttons = [...(isHidden ? [[asked.get(name)]] : []), ...counts].map(([value, count]) => {
    const isChosen = asked.get(name) === value;
    const onclick = () => change(name, isChosen ? "" : value);
    const size = element("small", {}, count?.toLocaleString() ?? "");
    return element("button", { onclick, ariaPressed: isChosen }, value, size);
  });
  return element("section", {}, element("h2", {}, name), ...buttons);
}

function hit({ name, section, size, html }) {
  const facts = element("small", {}, `${section ?? ""} · ${size.toLocaleString()} KB`);
  return element("li", {}, element("b", {}, name), facts, element("div", { innerHTML: html }));
}

function show({ total, pageSize, facets, hits }) {
  const offset = Number(asked.get("offset"));
  byId("status").textContent = hits.length
    ? `${offset + 1}–${offset + hits.length} of ${total.toLocaleString()}`
    : "No packages";
  byId("facets").replaceChildren(...Object.entries(facets).map(facet));
  byId("hits").replaceChildren(...hits.map(hit));
  byId("previous").disabled = offset === 0;
  byId("next").disabled = offset + pageSize >= total;
  byId("previous").onclick = () => change("offset", Math.max(offset - pageSize, 0));
  byId("next").onclick = () => change("offset", offset + pageSize);
}

async function search() {
  const number = ++latest;
  const found = await fetch(`search?${asked}`)
    .then((response) => response.json())
    .catch(() => ({ error: "The server does not answer." }));
  if (number !== latest) return; // a later keystroke has overtaken this one
  if (found.error) byId("status").textContent = found.error;
  else show(found);
}

for (const name of ["q", "sort"]) {
  byId(name).value = asked.get(name) ?? "";
  byId(name).oninput = (event) => change(name, event.target.value);
}
search();
