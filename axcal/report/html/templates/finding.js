// Searching the item on show. A browser's own search passes over the turns that are folded.
const MOST_MATCHES = 2000;
let matches = [];
let match = -1;

function findInItem() {
  for (const mark of matches) mark.replaceWith(mark.textContent);
  $("item").normalize();
  [matches, match] = [[], -1];
  const words = $("find").value.trim();
  const pattern = new RegExp(`(${words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+")})`, "iu");
  const walker = document.createTreeWalker($("item"), NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (words && walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const pieces = node.data.split(pattern);
    if (pieces.length === 1) continue;
    const marked = document.createDocumentFragment();
    pieces.forEach((piece, n) => {
      if (n % 2 && matches.length < MOST_MATCHES) matches.push(marked.appendChild(element("mark", "", piece)));
      else marked.append(piece);
    });
    node.replaceWith(marked);
  }
  $("found").textContent = words && "No match";
  nextMatch(1);
}

function nextMatch(step) {
  if (!matches.length) return;
  matches[match]?.classList.remove("current");
  match = (match + step + matches.length) % matches.length;
  const mark = matches[match];
  mark.classList.add("current");
  mark.closest("details")?.setAttribute("open", "");
  mark.scrollIntoView({ block: "center" });
  $("found").textContent = `${match + 1} of ${matches.length}${matches.length < MOST_MATCHES ? "" : "+"}`;
}

$("find").oninput = findInItem;
$("find").addEventListener("keydown", (event) => event.key === "Enter" && nextMatch(event.shiftKey ? -1 : 1));
