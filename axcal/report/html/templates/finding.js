// Marks in the item on show: what was searched for, and where the source has the response's words.
// A browser's own search passes over the turns that are folded.
const MOST_MARKS = 2000;
const BLOCKS = "p, li, td, th, pre, summary, h3, div";
const COMMON = 5; // A word that the source has more often than this points to no place in it.
let matches = []; // For each match, its marks: one for each piece of text that it spans.
let match = -1;

/** The text nodes that `wanted` keeps, and their text joined as it reads. */
function readable(wanted) {
  const walker = document.createTreeWalker($("item"), NodeFilter.SHOW_TEXT);
  const pieces = [];
  let [text, block] = ["", null];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (!wanted(node.parentElement)) continue;
    const own = node.parentElement.closest(BLOCKS);
    if (own !== block || node.previousSibling?.localName === "br") text += "\n";
    pieces.push({ node, start: text.length });
    [text, block] = [text + node.data, own];
  }
  return { text, pieces };
}

/** Wrap each [from, to) of the joined text. It goes backwards, so that places stay true. */
function markSpans({ pieces }, spans, className) {
  let n = pieces.length - 1;
  return spans.slice(0, MOST_MARKS).reverse().map(([from, to]) => {
    const marks = [];
    while (pieces[n].start >= to) n--;
    for (; n >= 0; n--) {
      const { node, start } = pieces[n];
      const [first, end] = [Math.max(0, from - start), Math.min(node.length, to - start)];
      if (first < end) {
        node.splitText(end);
        const inside = node.splitText(first);
        marks.unshift(element("mark", className));
        inside.replaceWith(marks[0]);
        marks[0].append(inside);
      }
      if (start <= from) break;
    }
    return marks;
  }).reverse();
}

function wordsOf(text) {
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text);
  return [...segments].filter((word) => word.isWordLike).map(({ segment, index }) => (
    { word: segment.toLowerCase().replace(/,(?=\d{3})/g, ""), span: [index, index + segment.length] }
  ));
}

/** Figures, rare words and runs of three words. The response is never marked: that would judge it. */
function markEchoes() {
  const isSaid = (parent) => parent.closest(".judged") && !parent.closest(".heard");
  const isText = (parent) => !parent.closest("h3, summary");
  const said = wordsOf(readable((parent) => isText(parent) && isSaid(parent)).text).map(({ word }) => word);
  const source = readable((parent) => isText(parent) && !isSaid(parent));
  const found = wordsOf(source.text);
  const words = found.map(({ word }) => word);
  const run = (all, n) => n >= 0 && n + 3 <= all.length && all.slice(n, n + 3).join(" ");
  const [single, runs, counts] = [new Set(said), new Set(said.map((_, n) => run(said, n)).filter(Boolean)), new Map()];
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const telling = (word) => /\p{N}/u.test(word) || (counts.get(word) <= COMMON && /.{5}|[\u2e80-\ud7ff]{2}/.test(word));
  const spans = [];
  found.forEach(({ word, span }, n) => {
    if (!single.has(word) || !(telling(word) || [n - 2, n - 1, n].some((k) => runs.has(run(words, k))))) return;
    if (spans.length && source.text.slice(spans.at(-1)[1], span[0]) === " ") spans.at(-1)[1] = span[1];
    else spans.push(span);
  });
  markSpans(source, spans, "echo");
}

function findInItem() {
  for (const mark of matches.flat()) mark.replaceWith(...mark.childNodes);
  $("item").normalize();
  [matches, match] = [[], -1];
  const words = $("find").value.trim();
  $("found").textContent = words && "No match";
  if (!words) return;
  const pattern = new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "giu");
  const all = readable(() => true);
  matches = markSpans(all, [...all.text.matchAll(pattern)].map((hit) => [hit.index, hit.index + hit[0].length]), "");
  nextMatch(1);
}

function nextMatch(step) {
  if (!matches.length) return;
  for (const mark of matches[match] ?? []) mark.classList.remove("current");
  match = (match + step + matches.length) % matches.length;
  for (const mark of matches[match]) {
    mark.classList.add("current");
    mark.closest("details")?.setAttribute("open", "");
  }
  matches[match][0].scrollIntoView({ block: "center" });
  $("found").textContent = `${match + 1} of ${matches.length}${matches.length < MOST_MARKS ? "" : "+"}`;
}
