// The state of the labelling page, with no drawing: who labels, which item is on show, what is
// saved, and what can be undone. A task is one question about one item.
//
// What a press means is fixed when it is made, and saving follows in the same order. So a slow or a
// failed save never sends a later press to another task. The page moves on only from saved answers.
const DOUBLE_TAP_MS = 300; // A press this soon after the page moved on by itself is for no item.
const BURST_MS = 1000; // The rest of a run of keys goes with a refused one, or it would shift.
const BREAK_MS = 600_000;

const timeOf = (given) => Date.parse(given.labelled_at) || 0;
const notUndone = (history) =>
  history.reduce((kept, x) => (x.undoes ? kept.filter((k) => timeOf(k) < Date.parse(x.undoes)) : [...kept, x]), []);

class Labelling {
  rater = "";
  item = 0;
  visit = 0; // Counts each arrival at an item.
  cursor = null; // The task that the next key answers; null after an item's last.
  last = null; // The task that was just answered, which may be on the item before.
  noting = null; // The task whose note is being written.
  swayed = false; // Whether a verdict brought the rater back to this item.
  given = []; // For each task, this rater's saved labels that were not withdrawn.
  taken = new Set(); // Tasks that another rater has labelled.
  held = new Set(); // Items that another rater has on show.
  undoable = [];
  news = ""; // What the server tells all raters.
  refusal = ""; // Why the last press did nothing.
  failure = ""; // What was not saved.
  outage = "";

  #drafts = new Map();
  #unsaved = [];
  #queue = Promise.resolve();
  #waiting = 0;
  #leaving = null;
  #deafUntil = -Infinity;
  #resume = false;
  #presses = 0;

  /** `store` keeps labels, `local` drafts, and `session` what a reload restores. */
  constructor(data, { store, local, session, now, changed }) {
    Object.assign(this, { data, store, local, session, now, changed });
    this.tasksOf = data.items.map(() => []);
    data.tasks.forEach(({ item }, task) => this.tasksOf[item].push(task));
    // With one question an item, its answer moves on. With more, the rater sees them all first.
    this.movesOn = data.tasks.length === data.items.length;
  }

  get tasks() {
    return this.tasksOf[this.item];
  }

  get busy() {
    return this.#waiting > 0;
  }

  standing(task) {
    return this.given[task]?.at(-1);
  }

  /** The label to show: one on its way to the store, or else the saved one. */
  labelOf(task) {
    return (this.#unsaved.findLast((press) => press.task === task) ?? this.standing(task))?.label;
  }

  noteOf(task) {
    return this.#drafts.get(task) ?? this.standing(task)?.note ?? "";
  }

  isOpen = (task) => !this.standing(task) && !this.taken.has(task);
  hasOpen = (item) => this.tasksOf[item].some(this.isOpen);

  /** The task that the note field is about. */
  get noteTask() {
    return this.noting ?? (this.tasks.includes(this.last) ? this.last : this.cursor ?? this.tasks.at(-1));
  }

  /** Where the items go in order, nobody can choose which of them get a label. */
  get furthest() {
    const first = this.data.in_order ? this.#nextOpen(0) : null;
    return first ?? this.data.items.length - 1;
  }

  /** Counts of items, and the milliseconds that the rest will take at the rater's recent pace. */
  progress() {
    const finished = [];
    let [left, held] = [0, 0];
    this.tasksOf.forEach((tasks, item) => {
      if (this.hasOpen(item)) {
        left++;
        held += this.held.has(item) && item !== this.item;
      } else if (tasks.some((task) => this.standing(task))) {
        finished.push(Math.max(...tasks.map((task) => (this.standing(task) ? timeOf(this.given[task][0]) : 0))));
      }
    });
    const times = finished.sort((a, b) => a - b).slice(-21);
    const gaps = times.slice(1).map((time, n) => time - times[n]).filter((gap) => gap > 0 && gap < BREAK_MS);
    const pace = gaps.length >= 3 ? gaps.sort((a, b) => a - b)[gaps.length >> 1] : null;
    return { labelled: finished.length, left, held, time: pace && pace * left };
  }

  /** The first item that was left open for a later one, if any. */
  get passedOver() {
    const first = this.#nextOpen(0);
    return first !== null && first < this.item ? first : null;
  }

  /** After a reload, go on as before. False in a new tab, which must ask who is there. */
  async restore() {
    const before = this.session.get(this.#sessionKey);
    if (before?.undoable) await this.signIn(before.rater, before);
    return Boolean(this.rater);
  }

  /** Rejects, and changes nothing, if the rater's labels cannot be loaded. */
  signIn(name, { item, undoable = [] } = {}) {
    this.closeNote();
    return this.#inTurn(async () => {
      const reply = await this.store.load(name);
      Object.assign(this, { rater: name, given: [], undoable, failure: "" });
      this.#presses = undoable.at(-1)?.press ?? 0;
      this.#receive(reply);
      const drafts = this.data.tasks.map((_, task) => [task, this.local.get(this.#draftKey(task))]);
      this.#drafts = new Map(drafts.filter(([, text]) => text !== null));
      this.go(item ?? this.#nextOpen(0) ?? 0);
    });
  }

  go(item) {
    this.closeNote();
    this.item = Math.max(0, Math.min(this.furthest, item));
    this.visit++;
    this.cursor = this.#unanswered() ?? this.tasks[0];
    this.swayed = this.tasks.some((task) => this.standing(task)?.verdict_seen);
    [this.last, this.refusal, this.#leaving, this.#deafUntil] = [null, "", null, -Infinity];
    this.#publish();
    this.refresh();
  }

  /** Put the cursor on another question of this item. */
  point(task) {
    if (!this.tasks.includes(task)) return;
    [this.cursor, this.last, this.refusal] = [task, null, ""];
    this.#publish();
  }

  refuse(why) {
    this.refusal = why;
    this.#publish();
  }

  answer(label, task = this.cursor) {
    if (this.#leaving || this.now() < this.#deafUntil) {
      this.#deafUntil = this.now() + (this.movesOn ? DOUBLE_TAP_MS : BURST_MS);
      return this.refuse("That came too soon after the last item, and was not counted.");
    }
    if (task === null) return this.refuse("That was not counted: it came after this item's last question.");
    const [press, verdict_seen] = [{ press: ++this.#presses, task, label }, this.swayed];
    this.undoable.push(press);
    [this.last, this.refusal] = [task, ""];
    if (!this.movesOn) this.cursor = this.tasks[this.tasks.indexOf(task) + 1] ?? null;
    const saved = this.#meanwhile(press, async () => {
      if (await this.#save(task, { label, note: this.noteOf(task), verdict_seen })) {
        return (press.at = this.standing(task).labelled_at);
      }
      this.undoable = this.undoable.filter((other) => other !== press);
    });
    if (this.movesOn) this.#leave(saved);
  }

  /** To the next item that is open, once every question here has a saved answer. */
  moveOn() {
    const open = this.#unanswered();
    if (open === undefined) return this.#leave();
    this.cursor = open;
    this.refuse(this.movesOn ? "This item has no label yet." : "This question has no answer yet.");
  }

  undo() {
    const press = this.undoable.pop();
    if (!press) return this.refuse("There is nothing to undo.");
    const { task, label } = press;
    if (this.data.tasks[task].item !== this.item) this.go(this.data.tasks[task].item);
    [this.cursor, this.last, this.refusal, this.#leaving, this.#deafUntil] = [task, null, "", null, -Infinity];
    this.#meanwhile({ task }, async () => {
      if (!press.at) return; // It was never saved.
      const note = this.noteOf(task);
      if (!(await this.#save(task, { label, note: "", undoes: press.at }))) {
        this.undoable = [...this.undoable, press].sort((a, b) => a.press - b.press);
      } else if (note !== this.noteOf(task) && !this.#drafts.has(task)) {
        this.#draft(task, note);
      }
    });
  }

  /** Begin a note on the task just answered, which comes back on show, or on the one `here`. */
  openNote(here = false) {
    const task = (here ? this.cursor : this.last) ?? this.noteTask;
    const resume = Boolean(this.#leaving) || !this.tasks.includes(task);
    if (!this.tasks.includes(task)) this.go(this.data.tasks[task].item);
    [this.noting, this.#resume, this.#leaving] = [task, resume, null];
    this.#publish();
  }

  writeNote(text) {
    this.#draft(this.noteTask, text);
  }

  /** A note on a task with no label yet stays a draft, and is saved with the label. */
  closeNote(goOn = false) {
    const resume = goOn && this.#resume;
    [this.noting, this.#resume] = [null, false];
    if (this.#drafts.size) this.#inTurn(() => this.#saveNotes());
    if (resume) this.moveOn();
  }

  /** Learn what other raters or other tabs did, and tell the server which item is on show. */
  refresh(everything = false) {
    if (!this.rater || !(everything || this.store.poll)) return;
    return this.#inTurn(async () => {
      try {
        this.#receive(await (everything ? this.store.load(this.rater) : this.store.poll(this.rater, this.tasks[0])));
        await this.#saveNotes();
      } catch (error) {
        this.outage = `${error.message}.`;
      }
    });
  }

  /** Resolves when nothing is left to save. */
  async settled() {
    while (this.busy) await this.#queue;
  }

  #unanswered() {
    return this.tasks.find((task) => this.labelOf(task) === undefined && !this.taken.has(task));
  }

  #nextOpen(from) {
    const count = this.data.items.length;
    for (let step = 0; step < count; step++) {
      const item = (from + step) % count;
      if (this.hasOpen(item) && !this.held.has(item)) return item;
    }
    return null;
  }

  /** Anything else that the rater does meanwhile calls the move off. `answered` is the save that prompts it. */
  #leave(answered) {
    const move = (this.#leaving = {});
    this.#inTurn(async () => {
      const saved = !answered || (await answered);
      if (this.#leaving !== move) return;
      this.#leaving = null;
      if (!saved) return;
      if (this.hasOpen(this.item)) return void (this.cursor = this.tasks.find(this.isOpen));
      const [next, last, refusal, deafUntil] = [this.#nextOpen(this.item), this.last, this.refusal, this.#deafUntil];
      if (next === null) return;
      this.go(next);
      [this.last, this.refusal] = [this.movesOn ? last : null, refusal];
      this.#deafUntil = answered ? this.now() + DOUBLE_TAP_MS : deafUntil;
    });
  }

  /** Do `work` in its turn, and show the outcome of `press` until then. */
  #meanwhile(press, work) {
    this.#unsaved.push(press);
    return this.#inTurn(() => work().finally(() => this.#unsaved.shift()));
  }

  #inTurn(work) {
    this.#waiting++;
    const done = this.#queue.then(work).finally(() => (this.#waiting--, this.#publish()));
    this.#queue = done.catch(() => {});
    this.#publish();
    return done;
  }

  async #save(task, given) {
    const about = `item ${this.data.tasks[task].item + 1}${this.movesOn ? "" : `, ${this.data.tasks[task].row.criterion}`}`;
    const failed = `Not saved (${about}): `;
    try {
      this.#receive(await this.store.save(this.rater, task, given));
    } catch (error) {
      this.failure = `${failed}${error.message}.`;
      return false;
    }
    if (this.failure.startsWith(failed)) this.failure = "";
    if (!given.undoes && this.#drafts.get(task) === given.note) this.#draft(task, null);
    return true;
  }

  async #saveNotes() {
    for (const [task, note] of [...this.#drafts]) {
      const given = this.standing(task);
      if (!given || task === this.noting) continue;
      if (note === given.note) this.#draft(task, null);
      else await this.#save(task, { label: given.label, note, verdict_seen: Boolean(given.verdict_seen) });
    }
  }

  #receive({ mine, taken, held, answer = "" }) {
    for (const [task, history] of Object.entries(mine)) this.given[task] = notUndone(history);
    this.taken = new Set(taken);
    this.held = new Set(held?.map((task) => this.data.tasks[task].item));
    [this.news, this.outage] = [answer, ""];
  }

  #draft(task, text) {
    if (text === null) this.#drafts.delete(task);
    else this.#drafts.set(task, text);
    this.local.set(this.#draftKey(task), text);
  }

  #draftKey(task) {
    return `${historyKey(this.data.tasks[task].key, this.rater)}:note`;
  }

  get #sessionKey() {
    return `axcal-2:${this.data.key}`;
  }

  #publish() {
    if (!this.rater) return;
    const undoable = this.undoable.filter((press) => press.at).slice(-100);
    this.session.set(this.#sessionKey, { rater: this.rater, item: this.item, undoable });
    this.changed();
  }
}
