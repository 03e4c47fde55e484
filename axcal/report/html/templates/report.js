// A report's list of items. Its filters live in the address, so reload, Back and links keep them.
const STEP = 25;
const SHORT = 1200; // Characters up to which an item's response is shown unasked.

if (data.expires && Date.now() > Date.parse(data.expires)) {
  $("expired").hidden = false;
  document.querySelector("header").className = "warn";
  document.querySelector("h1").textContent = "Expired";
  document.querySelector(".step")?.remove();
}

function jumpTo(section) {
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => (event.preventDefault(), jumpTo($(link.hash.slice(1))));
}

const kinds = (data.kinds ?? []).map(([wrong, label, said, facets, checks]) => (
  { wrong, label, said, facets: Object.fromEntries(facets), checks: new Map(checks) }
));
const textsOf = (places = {}) => Object.fromEntries(Object.entries(places).map(([name, n]) => [name, data.texts[n]]));
const chosen = () => new URLSearchParams(location.hash.startsWith("#items") ? location.hash.slice(6) : "");
let matching = [];
let searchable;

function drawEntry([id, kind, item, grounds, diffs = {}]) {
  const { wrong, label, said } = kinds[kind];
  const [outcome, about] = said.split("\n");
  const row = (name, value) => [element("dt", "", name), value];
  const edits = Object.entries(diffs).flatMap(([name, runs]) =>
    row(`edit to ${name}`, element("dd", "text", runs.map(([tag, text]) => userText(text, "", tag === "same" ? "span" : tag)))),
  );
  const reasons = Object.entries(textsOf(grounds)).flatMap(([name, text]) => row(name, userText(text, "text", "dd")));
  const { given, asked, judged } = itemParts(textsOf(item));
  const first = judged.length ? judged : given;
  const shown = !edits.length && first.reduce((sum, part) => sum + part.textContent.length, 0) < SHORT ? first : [];
  const rest = [...asked, ...judged, ...given].filter((part) => !shown.includes(part));
  return element("article", "entry",
    element("p", "", chip(label, wrong ? "bad" : "quiet"), userText(id, "", "b"), outcome),
    about && element("p", "quiet", about),
    shown,
    (edits.length || reasons.length) && element("dl", "", edits, reasons),
    rest.length && element("details", "", element("summary", "", shown.length ? "The rest of the item" : "The item"), rest),
  );
}

function drawEntries(most) {
  const from = $("entries").children.length;
  for (const entry of matching.slice(from, most)) $("entries").append(drawEntry(entry));
  $("further").hidden = !matching.length;
  $("more").hidden = matching.length <= most;
}

function filter() {
  const { search = "", show = "", check, ...facets } = Object.fromEntries(chosen());
  for (const field of $("filters").elements) {
    const value = chosen().get(field.name) ?? "";
    // A value that no entry has must match nothing, and say so.
    if (field.options && ![...field.options].some((o) => o.value === value)) field.add(new Option(value));
    if (field.name && field.value !== value) field.value = value;
  }
  const words = search.trim().toLowerCase();
  if (words) searchable ??= data.texts.map((text) => (typeof text === "string" ? text : JSON.stringify(text)).toLowerCase());
  const found = words ? searchable.map((text) => text.includes(words)) : [];
  const fits = kinds.map((kind) =>
    (!check || kind.checks.has(check)) && Object.entries(facets).every(([name, value]) => kind.facets[name]?.includes(value)),
  );
  const among = data.entries.filter(([id, kind, item = {}, grounds = {}]) =>
    fits[kind] && (!words || id.toLowerCase().includes(words) || [item, grounds].flatMap(Object.values).some((n) => found[n])),
  );
  // Under a check, wrong is what that check counted as wrong.
  const isWrong = ([, kind]) => (check ? !kinds[kind].checks.get(check) : kinds[kind].wrong);
  const [wrong, right] = [among.filter(isWrong), among.filter((entry) => !isWrong(entry))];
  matching = show === "all" ? [...wrong, ...right] : show === "right" ? right : wrong;
  const count = (entries) => entries.length.toLocaleString("en");
  const split = `: of ${count(among)} that match, ${count(wrong)} ${data.words[0]} and ${count(right)} ${data.words[1]}`;
  $("count").textContent = `${count(matching)} listed${data.words[1] ? split : ""}.`;
  $("entries").replaceChildren();
  drawEntries(STEP);
}

function drawFilters() {
  const field = (title, name, control) => element("label", "", title, Object.assign(control, { name }));
  const select = (name, options) =>
    field(name, name, element("select", "", options.map(([value, text]) => new Option(text, value))));
  const choices = new Map([["check", new Set(kinds.flatMap((kind) => [...kind.checks.keys()]))]]);
  for (const [name, values] of kinds.flatMap((kind) => Object.entries(kind.facets))) {
    choices.set(name, new Set([...(choices.get(name) ?? []), ...values]));
  }
  const tells = ([name, values]) => values.size > 1 || (values.size && !kinds.every((kind) => kind.facets[name]));
  $("filters").append(
    field("search", "search", Object.assign(element("input"), { type: "search", placeholder: "Any text or id" })),
    ...(data.words[1] ? [select("show", [["", data.words[0]], ["right", data.words[1]], ["all", "all"]])] : []),
    ...[...choices].filter(tells).map(([name, values]) => select(name, [["", "all"], ...[...values].sort().map((v) => [v, v])])),
    Object.assign(element("button", "", "Clear"), { type: "button", id: "clear", onclick: () => choose(new URLSearchParams()) }),
  );
}

// Each choice is a step that Back undoes, but each letter of a search is not.
function choose(filters, step = true) {
  history[step ? "pushState" : "replaceState"](null, "", `#items&${filters}`);
  filter();
}

if ($("filters")) {
  drawFilters();
  filter();
  if (location.hash.startsWith("#items")) jumpTo($("list"));
  addEventListener("hashchange", filter);
  $("filters").onsubmit = (event) => event.preventDefault();
  $("filters").oninput = $("filters").onchange = ({ target: { name, value } }) => {
    const filters = chosen();
    if ((filters.get(name) ?? "") === value) return;
    const typing = name === "search" && filters.has(name);
    value ? filters.set(name, value) : filters.delete(name);
    choose(filters, !typing);
  };
  document.addEventListener("click", ({ target }) => {
    if (target.closest('a[href^="#items"]')) setTimeout(jumpTo, 0, $("list"));
  });
  $("more").onclick = () => {
    const from = $("entries").children.length;
    drawEntries(from + 4 * STEP);
    Object.assign($("entries").children[from], { tabIndex: -1 }).focus();
  };
  $("save").onclick = () => {
    const lines = matching.map(([id, kind, item, grounds]) => {
      const facets = Object.entries(kinds[kind].facets).map(([name, values]) => [name, values[0]]);
      return JSON.stringify({ id, ...Object.fromEntries(facets), ...textsOf(grounds), ...textsOf(item) }) + "\n";
    });
    saveFile("items.jsonl", lines);
  };
}

let opened = [];
addEventListener("beforeprint", () => {
  if ($("filters")) drawEntries(Infinity);
  opened = [...opened, ...document.querySelectorAll("details:not([open])")];
  for (const part of opened) part.open = true;
});
addEventListener("afterprint", () => opened.splice(0).forEach((part) => (part.open = false)));
