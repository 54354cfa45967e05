// Keeps what the reader is looking at in the same place on the screen while the page changes.

import { textNodes } from "./morph.js";

const SLACK = 8; // Pixels from the end that still count as the end.

// A reader at the very top stays there, and one at the very end follows it, unless they have
// selected something in view.
export function keepingPlace(main, change) {
  const page = document.documentElement;
  const marks = landmarks(main);
  const isSelecting = marks.some((mark) => mark.isSelected);
  const [atTop, atEnd] = [scrollY <= 0, scrollY + innerHeight >= page.scrollHeight - SLACK];
  change();
  if (atTop && !isSelecting) return;
  if (atEnd && !isSelecting) return scrollTo(scrollX, page.scrollHeight);
  const mark = marks.find(({ node, text }) => node.isConnected && node.data === text);
  if (mark) scrollBy(0, box(mark.node).top - mark.top);
}

// The pieces of text in view: any that are selected, and then from the middle of the screen out.
function landmarks(main) {
  const selection = getSelection();
  const middle = innerHeight / 2;
  return [...main.children]
    .filter((part) => isInView(part.getBoundingClientRect()))
    .flatMap(textNodes)
    .filter((node) => !node.parentElement.closest("details:not([open]) > :not(summary)"))
    .map((node) => ({ node, rectangle: box(node) }))
    .filter(({ rectangle }) => isInView(rectangle))
    .map(({ node, rectangle: { top, bottom } }) => ({
      node,
      top,
      text: node.data,
      isSelected: !selection.isCollapsed && selection.containsNode(node, true),
      distance: Math.max(top - middle, middle - bottom, 0),
    }))
    .sort((a, b) => b.isSelected - a.isSelected || a.distance - b.distance);
}

const isInView = ({ top, bottom }) => bottom > 0 && top < innerHeight;

function box(node) {
  const range = new Range();
  range.selectNode(node);
  return range.getBoundingClientRect();
}
