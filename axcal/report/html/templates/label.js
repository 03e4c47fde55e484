// Draws the labelling page from its model.
const SHORT_ITEM = 900; // Characters up to which an item reads best in one column.
const local = jsonStore(() => localStorage);
const store = data.live ? onServer(new URLSearchParams(location.search).get("token")) : inBrowser(data, local);
const model = new Labelling(data, {
  store, local, session: jsonStore(() => sessionStorage), now: () => performance.now(), changed: drawSoon,
});
const isSpotCheck = Boolean(data.tasks[0].row.draw);
const downloadKey = () => `axcal-2:downloaded:${folded(model.rater)}`;
const counted = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;
const questionOf = (task) => data.questions[data.tasks[task].question];
const choiceOf = (task, label) => questionOf(task).choices.find((choice) => choice.label === label);
const labelChip = (task, label) => chip(choiceOf(task, label)?.word.toLowerCase() ?? label, choiceOf(task, label)?.tone);
let drawn = { visit: null, rater: null, noting: null };
let earlier = 0; // Labels that this rater gave on earlier pages of this job.
let due = false;

function drawSoon() {
  if (due) return;
  due = true;
  queueMicrotask(() => ((due = false), draw()));
}

/** Unchanged text is left alone, or a screen reader would say it again. */
function setText(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

const focusItem = () => $("item").firstElementChild.focus({ preventScroll: true });

function drawItem() {
  const { content, markdown: trees } = data.items[model.item];
  const { given, asked, judged } = itemParts(content, { trees, raw: $("raw").checked, sides: ["First", "Second"] });
  const size = [...given, ...asked, ...judged].reduce((sum, part) => sum + part.textContent.length, 0);
  const panes = size <= SHORT_ITEM || !given.length || "response_a" in content
    ? { "The item": [...given, ...asked, ...judged] }
    : { "What the response was given": given, "The response": [...asked, ...judged] };
  $("item").replaceChildren(
    ...Object.entries(panes).map(([name, parts]) => Object.assign(element("section", "", parts), { tabIndex: 0, ariaLabel: name })),
  );
  $("raw").parentElement.hidden = !Object.keys(trees).length && !JSON.stringify(content).includes("\\\\u");
  if ($("echoes").checked) markEchoes();
  $("find").value = "";
  findInItem();
}

function drawQuestion(task) {
  const { dispute = [] } = data.tasks[task];
  const { title, text, choices } = questionOf(task);
  // A checklist is named once, above its first entry.
  const named = !model.movesOn && (task === model.tasks[0] || questionOf(model.tasks[model.tasks.indexOf(task) - 1]).title !== title);
  const buttons = choices.map(({ label, word, keys, tone }) => {
    const key = keys.length && keys[0] !== word && element("kbd", "", keys[0].toUpperCase());
    const button = element("button", tone, key, userText(word, "", "span"));
    button.dataset.label = label;
    return button;
  });
  // The points of a long scale are equally large, so that none draws the hand.
  const isLongScale = choices.length > 6 && choices.every(({ word }) => word.length <= 4);
  const opinions = dispute.map(({ who, label, reason }) =>
    element("div", "opinion", element("p", "", userText(who, "", "b"), " ", labelChip(task, label)), reason && userText(reason)),
  );
  const question = element("div", "question",
    named && userText(title, "", "h3"),
    userText(text, "", "h2"),
    element("div", isLongScale ? "choices points" : "choices", buttons),
    element("p", "quiet history"),
    opinions,
  );
  question.dataset.task = task;
  return Object.assign(question, { role: "group", ariaLabel: text });
}

/** What a rater should know of the labels that a task has already. */
function historyOf(task) {
  const changed = (model.given[task] ?? []).filter((x, n, all) => x.label !== (all[n + 1] ?? x).label);
  const words = changed.map((x) => choiceOf(task, x.label)?.word.toLowerCase() ?? x.label);
  return [
    model.taken.has(task) && "Another rater has labelled this.",
    changed.length && `Earlier you gave ${words.join(", ")}.`,
    tunesOnly(task),
  ].filter(Boolean).join(" ");
}

const tunesOnly = (task) => model.standing(task)?.verdict_seen && !data.tasks[task].row.verdict_seen &&
  `A judge was measured on item ${data.tasks[task].item + 1}, so this change serves tuning, and the first label stays the evidence.`;

function drawAnswers() {
  for (const question of $("questions").children) {
    const task = Number(question.dataset.task);
    const arrives = task === model.cursor && question.ariaCurrent !== "true";
    question.ariaCurrent = task === model.cursor;
    for (const button of question.querySelectorAll("button")) button.ariaPressed = model.labelOf(task) === button.dataset.label;
    question.querySelector(".history").textContent = historyOf(task);
    if (arrives) question.scrollIntoView({ block: "nearest" });
  }
  const { choices } = questionOf(model.cursor ?? model.noteTask);
  $("guide").replaceChildren(
    ...choices.filter(({ when }) => when).map(({ word, when, tone }) => element("div", tone, userText(word, "", "dt"), userText(when, "", "dd"))),
  );
  // Once a download is out, a report may have shown this rater the judge's verdicts.
  const sent = (task) => model.standing(task) && timeOf(model.given[task][0]) < (local.get(downloadKey()) ?? 1);
  $("swayed").parentElement.hidden = data.live || !model.tasks.some((task) => sent(task) && !data.tasks[task].row.tuning_only);
  $("swayed").checked = model.swayed;
}

function drawNote() {
  const before = model.last !== null && !model.tasks.includes(model.last) && model.labelOf(model.last);
  const task = model.noteTask;
  $("last").hidden = !before;
  $("note").hidden = Boolean(before);
  if (before) $("last-label").replaceChildren(`Item ${data.tasks[model.last].item + 1} `, labelChip(model.last, before));
  $("note").placeholder = $("note").ariaLabel = `Note on ${model.movesOn ? `item ${model.item + 1}` : data.tasks[task].row.criterion}`;
  if (model.noting === null || model.noting !== drawn.noting) $("note").value = model.noteOf(task);
  return before && tunesOnly(model.last);
}

function timeLeft(ms) {
  const minutes = Math.round(ms / 60_000);
  const about = isSpotCheck && data.live ? "at most" : "about"; // The gate may be decided sooner.
  return minutes < 1 ? "under a minute" : `${about} ${minutes < 90 ? `${minutes} min` : `${Math.round(minutes / 60)} h`}`;
}

/** The one thing that most needs saying, and its tone. */
function noticeOf({ labelled, left, held }, aboutLast) {
  const done = data.live ? "All done. Every label is saved." : "All done. Download your labels, and send the file back.";
  return [
    [model.failure || model.outage, "bad"],
    [!data.live && local.unsaved.size && "This browser keeps no progress: download your labels before you leave.", "warn"],
    [aboutLast, "warn"],
    [isSpotCheck && model.passedOver !== null && `Item ${model.passedOver + 1} has no label, and counts against the release until it has.`, "warn"],
    [!left && done, "good"],
    [left === held && `Nothing is left for you. Another rater still has ${counted(held, "item")} open.`, "quiet"],
    [model.held.has(model.item) && model.hasOpen(model.item) && "Another rater has this item open too.", "quiet"],
    [earlier && !labelled && `This browser keeps ${counted(earlier, "label")} that you gave on an earlier page. See List; Download includes all.`, "quiet"],
  ].find(([text]) => text) ?? ["", ""];
}

function draw() {
  if (model.rater !== drawn.rater) {
    $("who").textContent = model.rater;
    earlier = store.elsewhere(model.rater).filter((work) => work.related && notUndone(work.history).length).length;
  }
  if (model.visit !== drawn.visit) {
    drawItem();
    $("questions").replaceChildren(...model.tasks.map(drawQuestion));
    $("place").textContent = `${model.item + 1} of ${data.items.length}`;
    $("reading").scrollTop = $("questions").scrollTop = 0;
    focusItem();
  }
  drawAnswers();
  const progress = model.progress();
  const [notice, tone] = noticeOf(progress, drawNote());
  Object.assign($("progress"), { max: data.items.length, value: data.items.length - progress.left });
  setText("count", `${progress.labelled} labelled, ${progress.left} left`);
  setText("time", progress.time ? timeLeft(progress.time) : "");
  setText("answer", model.news);
  setText("notice", notice);
  setText("refusal", model.refusal);
  $("notice").className = `note ${tone}`;
  $("undo").disabled = !model.undoable.length;
  $("back").disabled = model.item === 0;
  $("next").disabled = model.item >= model.furthest;
  $("move-on").hidden = model.movesOn && (model.hasOpen(model.item) || model.busy || progress.left === progress.held);
  $("move-on").classList.toggle("primary", !model.hasOpen(model.item) && progress.left > progress.held);
  document.body.ariaBusy = model.busy;
  drawn = { visit: model.visit, rater: model.rater, noting: model.noting };
}

function drawList() {
  const which = $("which").value;
  const fits = { all: () => true, open: model.isOpen, noted: (task) => model.noteOf(task) }[which] ??
    ((task) => `is ${choiceOf(task, model.labelOf(task))?.word}` === which);
  const stateOf = (task) =>
    model.labelOf(task) ? labelChip(task, model.labelOf(task)) : chip(model.taken.has(task) ? "another rater" : "to do");
  const [rows, reach] = [document.createDocumentFragment(), model.furthest];
  model.tasksOf.forEach((tasks, item) => {
    if (!tasks.some(fits)) return;
    const answered = tasks.filter((task) => !model.isOpen(task)).length;
    const row = element("button", "", element("b", "", `${item + 1}`), userText(data.items[item].preview, "preview", "span"),
      tasks.some((task) => model.noteOf(task)) && chip("note"),
      tasks.length > 3 ? chip(`${answered} of ${tasks.length}`) : tasks.map(stateOf));
    rows.append(Object.assign(row, { value: item, disabled: item > reach, ariaCurrent: item === model.item }));
  });
  $("tasks").replaceChildren(rows);
  drawEarlier();
}

/** Work that this browser keeps from other pages. A second look must not show the first labels. */
function drawEarlier() {
  const works = store.elsewhere(model.rater).filter(({ history }) => notUndone(history).length);
  const rows = works.filter((work) => work.related).map(({ row, preview, history }) =>
    element("li", "", userText(`${row.criterion} · ${preview}`, "preview", "span"), !data.in_order && chip(notUndone(history).at(-1).label)),
  );
  const others = [...Map.groupBy(works.filter((work) => !work.related), (work) => work.series)].map(([series, own]) => {
    const button = element("button", "", "Download");
    button.onclick = () => download(store.elsewhere(model.rater).filter((work) => work.series === series), series);
    return element("li", "", userText(`${own[0].title}: ${counted(own.length, "label")} on ${own[0].row.criterion}`, "preview", "span"), button);
  });
  const part = (title, items) =>
    items.length ? [element("details", "", element("summary", "", title), Object.assign(element("ul", "", items), { tabIndex: 0 }))] : [];
  $("earlier").replaceChildren(
    ...part(`From an earlier page, and in your download: ${counted(rows.length, "label")}`, rows),
    ...part("Other work that this browser keeps", others),
  );
}

function download(works, key) {
  saveFile(`labels-${model.rater.replace(/[^\p{L}\p{N}]+/gu, "-")}-${key.slice(0, 6)}.jsonl`, labelLines(model.rater, works));
}
