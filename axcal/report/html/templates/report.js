// A report's list of items. Its filters and its length live in the address, so that reload, Back and
// links keep them.
const STEP = 25;
const SHORT = 1200; // Characters up to which an item's response is shown unasked.
const COLUMN = "column.";
const MOST_VALUES = 500; // Past this many, a column's values are for the search to find.

const isPast = (time) => time && Date.now() > Date.parse(time);
if (isPast(data.expires)) {
  $("expired").hidden = false;
  document.body.className = "expired";
  document.querySelector("header").className = "warn";
  document.querySelector("h1").textContent = "Expired";
  document.querySelector(".lead").prepend("In that run: ");
  document.querySelector(".step")?.remove();
}
for (const card of document.querySelectorAll("[data-expires]")) {
  if (!isPast(card.dataset.expires)) continue;
  const [status, ...levels] = card.querySelectorAll("h2 .chip");
  status.replaceWith(chip("! expired", "warn"));
  for (const part of [...levels, ...card.querySelectorAll(".columns > :nth-child(2)")]) part.remove();
}

const address = () => new URLSearchParams(location.hash.startsWith("#items") ? location.hash.slice(6) : "");

/** The filters in the address, without the reader's place. */
function chosen() {
  const filters = address();
  for (const name of ["at", "listed"]) filters.delete(name);
  return filters;
}

function remember(name, value, how = "replaceState") {
  const state = address();
  state.set(name, value);
  history[how](null, "", `#items&${state}`);
}

function jumpTo(section) {
  section?.focus({ preventScroll: true });
  section?.scrollIntoView();
}

for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    remember("at", link.hash.slice(1), "pushState");
    jumpTo($(link.hash.slice(1)));
  };
}

const kinds = (data.kinds ?? []).map(([wrong, label, said, facets, checks]) => (
  { wrong, label, said, facets: new Map([...facets, ["check", checks.map(([title]) => title)]]), checks: new Map(checks) }
));
const entries = (data.entries ?? []).map(([id, kind, cells, item = {}, grounds = {}, diffs = {}]) => (
  { id, kind: kinds[kind], cells: cells.map((n) => data.cells[n]), item, grounds, diffs }
));
const textsOf = (places) => Object.fromEntries(Object.entries(places).map(([name, n]) => [name, data.texts[n]]));
const valuesOf = ({ kind, cells }, name) =>
  name.startsWith(COLUMN) ? cells.filter(([column]) => COLUMN + column === name).map(([, value]) => value) : kind.facets.get(name) ?? [];
let matching = [];
let applied = null;
let searchable;

const without = (runs, hidden) => runs.filter(([tag]) => tag !== hidden).map(([, text]) => text).join("");
const marked = (runs) => runs.map(([tag, text]) => userText(text, "", tag === "same" ? "span" : tag));

/** The old text beside the new, each with what the other lacks marked. */
function sideBySide(name, runs, images) {
  const side = (title, hidden) => {
    const text = element("div", "text", marked(runs.filter(([tag]) => tag !== hidden)));
    const pictures = Object.entries(images).filter(([label]) => text.textContent.includes(label)).map((image) => figure(...image));
    return element("div", "field", userText(`${title}: ${name}`, "", "h3"), Object.assign(text, { dir: direction(text.textContent) }), pictures);
  };
  return element("div", "field pair", side(data.sides[0], "ins"), side(data.sides[1], "del"));
}

function drawEntry({ id, kind: { wrong, label, said }, cells, item, grounds, diffs }) {
  const [outcome, about] = said.split("\n");
  const row = (name, value) => [element("dt", "", name), value];
  const changes = Object.entries(diffs);
  const edits = data.sides ? [] : changes.flatMap(([name, runs]) => row(`edit to ${name}`, element("dd", "text", marked(runs))));
  const reasons = Object.entries(textsOf(grounds)).flatMap(([name, text]) => row(name, userText(text, "text", "dd")));
  const { images = {}, ...fields } = textsOf(item);
  // An image of a field that stands side by side is drawn there, on the side that has it.
  const beside = data.sides ? changes.flatMap(([, runs]) => [without(runs, "ins"), without(runs, "del")]).join() : "";
  const { given, asked, judged } = itemParts({ ...fields, images: Object.fromEntries(Object.entries(images).filter(([name]) => !beside.includes(name))) });
  const first = data.sides ? asked : judged.length ? [...asked.filter((part) => part.matches(".checklist, :has(img)")), ...judged] : given;
  const isShort = (parts) => !edits.length && parts.reduce((sum, part) => sum + part.textContent.length, 0) < SHORT;
  const shown = [first, first.filter((part) => !part.matches(".checklist"))].find(isShort) ?? [];
  const rest = [...asked, ...judged, ...given].filter((part) => !shown.includes(part));
  const facts = [about, ...cells.filter(([, value]) => value !== id).map(([name, value]) => `${name}: ${value}`)].filter(Boolean);
  return element("article", "entry",
    element("p", "", chip(label, wrong ? "bad" : "quiet"), userText(id, "", "b"), outcome),
    facts.length && userText(facts.join(" · "), "quiet", "p"),
    shown,
    data.sides && changes.map(([name, runs]) => sideBySide(name, runs, images)),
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

/** The entries that fit every filter, whether they are right or wrong. */
function fitting(filters) {
  const words = (filters.get("search") ?? "").trim().toLowerCase();
  if (words) searchable ??= data.texts.map((text) => (typeof text === "string" ? text : JSON.stringify(text).replace(/"data:image[^"]*/g, "")).toLowerCase());
  const found = words ? searchable.map((text) => text.includes(words)) : [];
  const says = ({ id, cells, item, grounds, diffs }) =>
    [item, grounds].flatMap(Object.values).some((n) => found[n]) ||
    [id, ...cells.flat(), ...Object.values(diffs).flat().map(([, text]) => text)].some((text) => text.toLowerCase().includes(words));
  const facets = [...filters].filter(([name]) => name !== "search" && name !== "show");
  return entries.filter((entry) => facets.every(([name, value]) => valuesOf(entry, name).includes(value)) && (!words || says(entry)));
}

function filter() {
  const filters = chosen();
  if (`${filters}` === applied) return;
  applied = `${filters}`;
  const [among, check, show] = [fitting(filters), filters.get("check"), filters.get("show")];
  // Under a check, wrong is what that check counted as wrong.
  const isWrong = ({ kind }) => (check ? !kind.checks.get(check) : kind.wrong);
  const [wrong, right] = [among.filter(isWrong), among.filter((entry) => !isWrong(entry))];
  matching = show === "all" ? [...wrong, ...right] : show === "right" ? right : wrong;
  const count = (some) => some.length.toLocaleString("en");
  const split = `: of ${count(among)} that match, ${count(wrong)} ${data.words[0]} and ${count(right)} ${data.words[1]}`;
  const caveats = Object.entries(data.caveats).filter(([judge]) => among.some((entry) => valuesOf(entry, "judge").includes(judge)));
  $("count").textContent = [`${count(matching)} listed${data.words[1] ? split : ""}.`, ...caveats.map(([, text]) => text)].join(" ");
  drawChoices(filters, among);
  $("entries").replaceChildren();
  drawEntries(Number(address().get("listed")) || STEP);
}

function valuesAmong(some, name) {
  const values = new Set();
  for (const entry of some) for (const value of valuesOf(entry, name)) values.add(value);
  return [...values].sort(new Intl.Collator("en", { numeric: true }).compare);
}

/** Each filter offers what the others leave, and one that they settle shows that value. */
function drawChoices(filters, among) {
  for (const field of $("filters").querySelectorAll("[data-facet]")) {
    const { name } = field;
    const value = filters.get(name) ?? "";
    const others = value ? fitting(new URLSearchParams([...filters].filter(([other]) => other !== name))) : among;
    const values = name ? valuesAmong(others, name) : [];
    const settled = !value && values.length === 1 && among.every((entry) => valuesOf(entry, name).length);
    const offered = settled ? [] : new Set([...values.slice(0, MOST_VALUES), value].filter(Boolean));
    field.replaceChildren(new Option(settled ? values[0] : values.length ? "all" : "–", ""), ...[...offered].map((v) => new Option(v, v)));
    field.disabled = field.options.length === 1;
  }
  for (const field of $("filters").querySelectorAll("[name]")) {
    if (field.value !== (filters.get(field.name) ?? "")) field.value = filters.get(field.name) ?? "";
  }
  $("chosen").replaceChildren(...[...filters].map(([name, value]) => {
    const said = name === "show" && value === "right" ? data.words[1] : value;
    const button = userText(`${name.replace(COLUMN, "")}: ${said}`, "", "button");
    return Object.assign(button, { title: "Remove this filter", onclick: () => choose(name, "") });
  }));
}

function drawFilters() {
  const field = (title, control, name) => element("label", "", title, name ? Object.assign(control, { name }) : control);
  const select = (options) => element("select", "", options.map(([value, text]) => new Option(text, value)));
  const facet = (title, name) => {
    const control = select([]);
    control.dataset.facet = "";
    return field(title, control, name);
  };
  const tells = (name) => new Set(kinds.map(({ facets }) => `${facets.get(name) ?? ""}`)).size > 1;
  const facets = [...new Set(kinds.flatMap((kind) => [...kind.facets.keys()]))].filter(tells);
  const columns = [...new Set(data.cells.map(([name]) => name))];
  $("filters").append(
    field("search", Object.assign(element("input"), { type: "search", placeholder: "Any text or id" }), "search"),
    ...(data.words[1] ? [field("show", select([["", data.words[0]], ["right", data.words[1]], ["all", "all"]]), "show")] : []),
    ...facets.map((name) => facet(name, name)),
  );
  if (columns.length) {
    const [column, value] = [select(columns.map((name) => [COLUMN + name, name])), facet("has the value", COLUMN + columns[0])];
    column.onchange = () => {
      value.lastChild.name = column.value;
      drawChoices(chosen(), fitting(chosen()));
    };
    $("filters").append(field("column", Object.assign(column, { id: "column" })), value);
  }
  const clear = () => (history.pushState(null, "", "#items"), filter());
  $("filters").append(Object.assign(element("button", "", "Clear"), { type: "button", id: "clear", onclick: clear }));
}

// Each choice is a step that Back undoes, but each letter of a search is not.
function choose(name, value) {
  const filters = chosen();
  if (!name || (filters.get(name) ?? "") === value) return;
  const typing = name === "search" && filters.has(name);
  value ? filters.set(name, value) : filters.delete(name);
  history[typing ? "replaceState" : "pushState"](null, "", `#items&${filters}`);
  filter();
}

if ($("filters")) {
  drawFilters();
  filter();
  addEventListener("hashchange", filter);
  $("filters").onsubmit = (event) => event.preventDefault();
  $("filters").oninput = $("filters").onchange = ({ target }) => choose(target.name, target.value);
  document.addEventListener("click", ({ target }) => {
    if (target.closest('a[href^="#items"]')) setTimeout(jumpTo, 0, $("list"));
  });
  $("more").onclick = () => {
    const from = $("entries").children.length;
    remember("listed", from + 4 * STEP);
    drawEntries(from + 4 * STEP);
    Object.assign($("entries").children[from], { tabIndex: -1 }).focus();
  };
  $("save").onclick = () => {
    const lines = matching.map(({ id, kind, cells, item, grounds, diffs }) => {
      const facets = [...kind.facets].filter(([name]) => name !== "check").map(([name, values]) => [name, values[0]]);
      const sides = Object.entries(data.sides ? diffs : {}).flatMap(([name, runs]) => [[`old_${name}`, without(runs, "ins")], [`new_${name}`, without(runs, "del")]]);
      const metadata = cells.length ? { metadata: Object.fromEntries(cells) } : {};
      return JSON.stringify({ id, ...Object.fromEntries([...facets, ...sides]), ...textsOf(grounds), ...textsOf(item), ...metadata }) + "\n";
    });
    saveFile("items.jsonl", lines);
  };
}

// A browser may look for the reader's place before the list is drawn, so the page keeps it too.
addEventListener("beforeunload", () => history.replaceState({ scrollY }, ""));
if (history.state) scrollTo(0, history.state.scrollY);
else if (location.hash.startsWith("#items")) jumpTo($(address().get("at") ?? "list"));

// In print the report is a summary. Under a filter it has those items too, with their whole text.
let opened = [];
addEventListener("beforeprint", () => {
  if ($("filters") && applied) drawEntries(Infinity);
  opened = [...opened, ...document.querySelectorAll(":is(.card, #list) details:not([open])")];
  for (const part of opened) part.open = true;
});
addEventListener("afterprint", () => opened.splice(0).forEach((part) => (part.open = false)));
