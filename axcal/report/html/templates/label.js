// The labelling page. It moves on only once a label is saved.
const store = data.live ? onServer : inBrowser;
const choices = [...document.querySelectorAll("[data-label]")];
const UNSEEN_MS = 350; // A press this soon after the last is a double tap: nobody has read the item.
const POLL_MS = 2000;

let rater = "";
let mine = {}; // This rater's history of each task.
let taken = new Set(); // Tasks that another rater has labelled, or has on show.
let at = 0;
let justLabelled = null; // The task that the page moved on from by itself.
let resume = false; // Whether to move on again when the note is written.
let undoable = [];
let lastPress = -Infinity;
let saving = Promise.resolve();
let trouble = "";

const busy = () => document.body.ariaBusy === "true";
const timeOf = (given) => Date.parse(given.labelled_at) || 0;
const notUndone = (task) =>
  (mine[task] ?? []).reduce((kept, x) => (x.undoes ? kept.filter((k) => timeOf(k) < Date.parse(x.undoes)) : [...kept, x]), []);
const standing = (task) => (mine[task]?.length ? notUndone(task).at(-1) : undefined);
const isOpen = (task) => !standing(task) && !taken.has(task);
const draftKey = (task) => `${taskKey(rater, task)}:note`;
const noteOf = (task) => local.get(draftKey(task)) ?? standing(task)?.note ?? "";
const downloadKey = () => `axcal-2:downloaded:${folded(rater)}`;

function nextOpen(from) {
  const count = data.tasks.length;
  for (let step = 0; step < count; step++) if (isOpen((from + step) % count)) return (from + step) % count;
  return null;
}

// A second look goes in order, so that nobody can pick the items that a judge got wrong.
const furthest = () => (data.in_order ? nextOpen(0) : null) ?? data.tasks.length - 1;

function receive(reply) {
  Object.assign(mine, reply.mine);
  taken = new Set(reply.taken);
  $("answer").textContent = reply.answer ?? "";
  $("answer").hidden = !reply.answer;
  trouble = "";
}

/** Saves happen one at a time, in the order asked. Resolves to whether this one worked. */
function save(task, given) {
  const who = rater;
  return (saving = saving.then(async () => {
    try {
      receive(await store.save(who, task, given));
      if (local.get(draftKey(task)) === given.note) local.set(draftKey(task), null);
      return true;
    } catch (error) {
      trouble = `Not saved: ${error.message}.`;
      return false;
    } finally {
      showState();
    }
  }));
}

function showItem() {
  const { item, criterion, dispute } = data.tasks[at];
  const { content, markdown: trees } = data.items[item];
  const { given, asked, judged } = itemParts(content, $("raw").checked ? {} : trees);
  const panes = Object.entries({ "What the response was given": given, "The response": [...asked, ...judged] });
  $("item").replaceChildren(
    ...panes.filter(([, parts]) => parts.length).map(([name, parts]) =>
      Object.assign(element("section", "", parts), { tabIndex: 0, ariaLabel: name }),
    ),
  );
  $("raw").parentElement.hidden = !Object.keys(trees).length;
  $("place").textContent = `${at + 1} of ${data.tasks.length} `;
  $("place").append(Object.keys(data.criteria).length > 1 ? chip(criterion) : "");
  $("question").textContent = data.criteria[criterion].text;
  for (const condition of document.querySelectorAll("[data-condition]")) {
    condition.textContent = data.criteria[criterion][condition.dataset.condition];
    condition.parentElement.hidden = !condition.textContent;
  }
  $("dispute").replaceChildren(
    ...(dispute ?? []).map(({ who, label, reason }) =>
      element("div", "", element("p", "", userText(who, "", "b"), " ", chip(label)), reason && userText(reason)),
    ),
  );
  $("find").value = $("found").textContent = "";
  $("note").value = noteOf(at);
  $("swayed").checked = Boolean(standing(at)?.verdict_seen);
  document.querySelector("main").scrollTop = 0;
  $("item").firstElementChild.focus({ preventScroll: true });
}

/** What to tell a rater who has changed a label. */
function historyOf(task, inFull) {
  const earlier = notUndone(task).filter((x, n, all) => x.label !== (all[n + 1] ?? x).label);
  const dated = (x) => x.label + (x.labelled_at ? ` (${new Date(x.labelled_at).toLocaleString()})` : "");
  const tunes = standing(task)?.verdict_seen && !data.tasks[task].verdict_seen;
  return [
    tunes && `A judge was measured on item ${task + 1}, so this change serves tuning, and the first label stays the evidence.`,
    inFull && earlier.length && `Earlier you gave ${earlier.map(dated).join(", ")}.`,
  ].filter(Boolean).join(" ");
}

function showState() {
  const given = standing(at);
  const count = data.tasks.filter((_, task) => standing(task)).length;
  const left = data.tasks.filter((_, task) => isOpen(task)).length;
  const last = justLabelled !== null && standing(justLabelled);
  Object.assign($("progress"), { max: data.tasks.length, value: data.tasks.length - left });
  $("count").textContent = `${count} labelled, ${left} left`;
  for (const button of choices) button.ariaPressed = given?.label === button.dataset.label;
  $("last").hidden = !last;
  $("noting").hidden = Boolean(last);
  if (last) $("last-label").replaceChildren(`Item ${justLabelled + 1} `, chip(last.label));
  $("note").placeholder = $("note").ariaLabel = `Note on item ${at + 1}`;
  $("undo").disabled = !undoable.length;
  $("back").disabled = at === 0;
  $("next").disabled = at >= furthest();
  // Once a download is out, a report may have shown this rater the judge's verdicts.
  const sent = given && timeOf(notUndone(at)[0]) < (local.get(downloadKey()) ?? 1);
  $("swayed").parentElement.hidden = data.live || data.tasks[at].tuning_only || !sent;
  $("history").textContent = historyOf(last ? justLabelled : at, !last);
  const done = data.live ? "All done. Every label is saved." : "All done. Download your labels, and send the file back.";
  const lossy = !data.live && local.unsaved.size && "This browser keeps no progress: download your labels before you leave.";
  const notice = trouble || lossy || (left ? "" : done);
  if ($("notice").textContent !== notice) $("notice").textContent = notice;
  $("notice").className = `note ${trouble ? "bad" : lossy ? "warn" : "good"}`;
}

function go(task, from = null) {
  saveNote();
  at = Math.max(0, Math.min(furthest(), task));
  [justLabelled, resume] = [from, false];
  session.set(`axcal-2:${data.key}`, { rater, at });
  showItem();
  showState();
  poll();
}

function moveOn() {
  const next = nextOpen(at);
  if (next !== null) go(next, at);
}

async function choose(label) {
  const hasty = performance.now() - lastPress < UNSEEN_MS;
  lastPress = performance.now();
  if (hasty || busy()) return;
  const task = at;
  document.body.ariaBusy = true;
  if (await save(task, { label, note: noteOf(task), verdict_seen: $("swayed").checked })) {
    undoable.push([task, standing(task).labelled_at]);
    if (at === task) moveOn();
    showState();
  }
  document.body.ariaBusy = false;
  lastPress = performance.now();
}

async function undo() {
  if (busy() || !undoable.length) return;
  const [task, undoes] = undoable.at(-1);
  const { label, note } = standing(task);
  document.body.ariaBusy = true;
  if (await save(task, { label, note: "", undoes })) {
    if (note && !standing(task)) local.set(draftKey(task), note);
    go(task);
  }
  undoable.pop();
  document.body.ariaBusy = false;
}

// A note on an item with no label yet waits as a draft, and is saved with the label.
function saveNote() {
  const [given, note] = [standing(at), local.get(draftKey(at))];
  if (!given || note === null) return;
  local.set(draftKey(at), null);
  if (note === given.note) return;
  const key = draftKey(at);
  save(at, { label: given.label, note, verdict_seen: Boolean(given.verdict_seen) }).then(
    (saved) => saved || local.set(key, note),
  );
}

function writeNote(task) {
  const back = task !== at;
  if (back) go(task);
  [justLabelled, resume] = [null, back];
  showState();
  $("note").focus();
}

function poll() {
  if (!data.live || !rater) return;
  // A poll that works must not hide that a label was not saved.
  onServer.poll(rater, at).then(
    (reply) => {
      const kept = trouble.startsWith("Not saved") ? trouble : "";
      receive(reply);
      trouble = kept;
    },
    (error) => (trouble ||= `${error.message}.`),
  ).then(showState);
}
