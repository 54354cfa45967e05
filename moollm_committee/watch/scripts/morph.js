// Edits an element until it matches new HTML. A node that stays is never moved or replaced, so a
// selection in it stays too, and so does whether the reader opened it.
//
// Nodes are matched by their words. Ids would not do: entries and sections are numbered in order,
// so a reply that arrives late takes the id of one that the reader may be reading.

export function morph(parent, wanted) {
  const fresh = [...wanted.childNodes];
  const kept = matches([...parent.childNodes], fresh);
  const staying = new Set(kept.values());
  for (const node of [...parent.childNodes]) if (!staying.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of fresh) {
    if (kept.has(node)) {
      update(next, node);
      next = next.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
  }
}

function update(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.data = wanted.data;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  morph(node, wanted);
}

// Maps new nodes to old ones. The pairs with most in common go first, and no two pairs cross.
function matches(old, fresh) {
  const [oldTexts, freshTexts] = [old, fresh].map((nodes) => nodes.map(textsOf));
  const candidates = [];
  old.forEach((node, i) => {
    fresh.forEach((other, j) => {
      if (node.nodeName !== other.nodeName) return;
      const shared = sharedLength(oldTexts[i], freshTexts[j]);
      if (shared || i === j) candidates.push({ i, j, shared });
    });
  });
  const distance = ({ i, j }) => Math.abs(i - j);
  candidates.sort((a, b) => b.shared - a.shared || distance(a) - distance(b));
  const pairs = [];
  for (const it of candidates) {
    if (pairs.every(({ i, j }) => (it.i - i) * (it.j - j) > 0)) pairs.push(it);
  }
  return new Map(pairs.map(({ i, j }) => [fresh[j], old[i]]));
}

function sharedLength(texts, others) {
  let length = 0;
  for (const text of texts) if (others.has(text)) length += text.length;
  return length;
}

const textsOf = (node) => new Set(textNodes(node).map((text) => text.data));

// Those that are not blank.
export function textNodes(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data.trim() ? [node] : [];
  return [...node.childNodes].flatMap(textNodes);
}
