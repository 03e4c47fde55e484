// The labelling page's model, with no browser: random presses, reloads, failed saves and rewritten
// pages, against a plain account of what the rater meant. test_labelling_model.py runs this.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { test } = require("node:test");

const source = ["storing.js", "model.js"].map((name) => readFileSync(join(process.env.TEMPLATES, name), "utf8"));
const { Labelling, inBrowser, jsonStore, labelLines, notUndone } = new Function(
  `"use strict"; ${source.join("\n")}; return { Labelling, inBrowser, jsonStore, labelLines, notUndone }`,
)();
const LABELS = ["pass", "fail", "skip"];
const tick = () => new Promise(setImmediate);

function storage() {
  const methods = {
    getItem(key) { return this[key] ?? null; },
    setItem(key, value) { this[key] = value; },
    removeItem(key) { delete this[key]; },
  };
  const held = Object.create(methods);
  return () => held;
}

function pageOf(ids, criteria, wording = 0) {
  const tasks = ids.flatMap((id, item) =>
    criteria.map((criterion, question) => ({ item, question, key: `${id}/${criterion}/${wording}`, row: { id, criterion, wording } })),
  );
  return {
    key: tasks.map((task) => task.key).join(),
    questions: criteria.map((series) => ({ series })),
    items: ids.map((id) => ({ preview: `${id}` })),
    tasks,
  };
}

/** A browser. While it is `slow`, each save waits for `release`, which says whether it works. */
class Browser {
  time = 0;
  slow = false;
  waiting = [];
  local = storage();
  session = storage();
  others = {};

  async open(data, rater = "a") {
    this.data = data;
    this.shelf = inBrowser(data, jsonStore(this.local), () => 1e12 + this.time);
    const save = async (...call) => {
      if (this.slow && !(await new Promise((resolve) => this.waiting.push({ call, resolve })))) throw new Error("cut");
      return { ...(await this.shelf.save(...call)), ...this.others };
    };
    const load = async (name) => ({ ...(await this.shelf.load(name)), ...this.others });
    const [local, session] = [this.local, this.session].map(jsonStore);
    this.model = new Labelling(data, { store: { load, save }, local, session, now: () => this.time, changed() {} });
    if (!(await this.model.restore())) await this.model.signIn(rater);
    return this.model;
  }

  async press(ms, act) {
    this.time += ms;
    act(this.model);
    await tick();
  }

  async release(works = true) {
    this.waiting.shift().resolve(works);
    await tick();
  }

  /** What the download says, as `certify` reads it. */
  stored(rater = "a") {
    const rows = labelLines(rater, this.shelf.everything(rater)).map((line) => JSON.parse(line));
    const histories = {};
    for (const row of rows) (histories[`${row.id}/${row.criterion}/${row.wording}`] ??= []).push(row);
    const standing = Object.entries(histories).map(([key, history]) => [key, notUndone(history).at(-1)]);
    return Object.fromEntries(standing.filter(([, row]) => row));
  }

  labels(rater) {
    return Object.fromEntries(Object.entries(this.stored(rater)).map(([key, row]) => [key, row.label]));
  }
}

async function play(seed) {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const pick = (all) => all[Math.floor(random() * all.length)];
  const criteria = pick([["x"], ["x", "y", "z"]]);
  const newPage = () => pageOf([0, 1, 2, 3, 4, 5].filter((id) => !id || random() < 0.7), criteria, pick([0, 1]));
  const browser = new Browser();
  await browser.open(newPage());
  browser.slow = true;

  // The account: each press that was not refused, on the question that the page pointed at.
  // Each has a label of its own, which tells what a save is for.
  const presses = [];
  const notes = { a: {}, b: {} };
  let undoable = [];
  const keyOf = (task) => browser.data.tasks[task].key;
  const release = async (works) => {
    const [rater, task, { label, undoes }] = browser.waiting[0].call;
    const [press, item] = [presses.find((other) => other.label === label), browser.model.item];
    assert.deepEqual([rater, keyOf(task)], [press.rater, press.key]);
    if (undoes) {
      assert.ok(press.regretted, "an undo that nobody asked for");
      const since = presses.slice(presses.indexOf(press)).filter((other) => other.key === press.key && other.saved);
      if (works) for (const other of since) other.undone = true;
      else undoable = presses.filter((other) => other === press || undoable.includes(other));
      press.regretted = false;
    } else if (press.saved === undefined) {
      press.saved = works;
      if (!works) undoable = undoable.filter((other) => other !== press);
    }
    await browser.release(works);
    if (!works) assert.match(browser.model.failure, /^Not saved/);
    if (browser.model.item !== item) assert.ok(!browser.model.hasOpen(item), "it left an item that was not saved");
  };
  const drain = async () => {
    while (browser.waiting.length) await release(true);
  };
  const reopen = async (data, rater) => {
    await drain();
    const before = browser.model;
    if (data !== browser.data || rater !== before.rater) [browser.session, undoable] = [storage(), []];
    const model = await browser.open(data, rater);
    await tick();
    if (data === before.data && rater === before.rater) assert.equal(model.item, before.item);
  };
  const answer = (model) => {
    const press = { rater: model.rater, key: model.cursor !== null && keyOf(model.cursor), label: `${presses.length}` };
    model.answer(press.label);
    if (!model.refusal) [presses, undoable].forEach((list) => list.push(press));
  };
  const undo = (model) => {
    const press = undoable.pop();
    model.undo();
    if (!press) return assert.ok(model.refusal);
    assert.equal(keyOf(model.cursor), press.key);
    press.regretted = true;
  };
  const note = (model) => {
    const answered = model.last !== null && keyOf(model.last);
    model.openNote();
    assert.ok(model.tasks.includes(model.noting), "a note on an item that is not on show");
    if (answered) assert.equal(keyOf(model.noting), presses.at(-1).key);
    model.writeNote((notes[model.rater][keyOf(model.noting)] = `note ${browser.time}`));
    model.closeNote(true);
  };
  const keys = [answer, answer, answer, answer, undo, note, (m) => m.moveOn(), (m) => m.go(m.item + pick([-1, 1])), (m) => m.point(pick(m.tasks))];

  for (let step = 0; step < 80; step++) {
    const luck = random();
    if (luck < 0.02) await reopen(newPage(), browser.model.rater);
    else if (luck < 0.03) await reopen(browser.data, pick(["a", "b"]));
    else if (luck < 0.06) await reopen(browser.data, browser.model.rater);
    else if (luck < 0.55 && browser.waiting.length) await release(random() < 0.8);
    else await browser.press(pick([1, 150, 350, 2000]), pick(keys));
  }
  await drain();
  browser.model.closeNote();
  await tick();
  await drain();
  for (const rater of ["a", "b"]) {
    const own = presses.filter((press) => press.rater === rater);
    assert.deepEqual(own.filter((press) => press.saved === undefined || (press.saved && press.regretted)), []);
    const meant = own.filter((press) => press.saved && !press.undone);
    assert.deepEqual(browser.labels(rater), Object.fromEntries(meant.map(({ key, label }) => [key, label])));
    for (const [key, { note }] of Object.entries(browser.stored(rater))) {
      if (!notes[rater][key]) assert.equal(note, "", "a note on another task");
    }
  }
  browser.data.tasks.forEach(({ key }, task) => {
    const [meant, stored] = [notes[browser.model.rater][key] ?? "", browser.stored(browser.model.rater)[key]];
    assert.equal(stored ? stored.note : browser.model.noteOf(task), meant);
  });
  return presses.filter((press) => press.saved).length;
}

test("what the rater meant is what can be downloaded", async () => {
  let saved = 0;
  const runs = Number(process.env.RUNS ?? 300);
  for (let seed = 1; seed <= runs; seed++) {
    saved += await play(seed * 7919).catch((error) => {
      throw new Error(`seed ${seed}`, { cause: error });
    });
  }
  assert.ok(saved > 5 * runs);
});

test("quick keys on one item all count, however slow the saves, and the item stays on show", async () => {
  const browser = new Browser();
  const model = await browser.open(pageOf([0, 1], ["x", "y", "z"]));
  browser.slow = true;
  for (const label of ["pass", "fail", "pass", "skip"]) await browser.press(150, () => model.answer(label));
  assert.match(model.refusal, /not counted/);
  for (const works of [true, false, true]) await browser.release(works);
  assert.deepEqual(browser.labels(), { "0/x/0": "pass", "0/z/0": "pass" });
  await browser.press(150, () => model.moveOn());
  assert.deepEqual([model.item, model.cursor], [0, 1]);
});

test("keys typed ahead of an item are refused to the last, so none shifts", async () => {
  const browser = new Browser();
  const model = await browser.open(pageOf([0, 1], ["x", "y", "z"]));
  browser.slow = true;
  for (const label of LABELS) await browser.press(150, () => model.answer(label));
  await browser.press(150, () => model.moveOn());
  await browser.press(150, () => model.answer("pass"));
  while (browser.waiting.length) await browser.release();
  await browser.press(350, () => model.answer("fail"));
  assert.deepEqual([model.item, model.cursor, model.busy], [1, 3, false]);
});

test("the time left follows the recent pace, and a break does not count", async () => {
  const browser = new Browser();
  const model = await browser.open(pageOf([...Array(20).keys()], ["x"]));
  for (const ms of [5000, 10_000, 3_600_000, 10_000]) await browser.press(ms, () => model.answer("pass"));
  assert.equal(model.progress().time, null);
  await browser.press(10_000, () => model.answer("pass"));
  assert.equal(model.progress().time, 15 * 10_000);
});

test("an item that another rater has on show is passed over, and is still open", async () => {
  const browser = Object.assign(new Browser(), { others: { taken: [0], held: [2] } });
  const model = await browser.open(pageOf([0, 1, 2], ["x"]));
  await browser.press(1000, () => model.answer("pass"));
  assert.deepEqual([model.item, model.progress()], [1, { labelled: 1, left: 1, held: 1, time: null }]);
});
