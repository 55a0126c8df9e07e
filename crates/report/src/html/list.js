// The list of cases, with its search and its filter. Only what is open is in the document.

/** With no more cases than this, their groups start open. */
const FEW = 25;

const search = /** @type {HTMLInputElement} */ (document.getElementById('search'));
const lowerTexts = data.texts.map((words) => words.toLowerCase());

/** @type {(groups: Group[]) => number} */
const size = (groups) => groups.reduce((sum, [, cases]) => sum + cases.length, 0);

/** @type {(sections: Section[]) => number} */
const totalSize = (sections) => size(sections.flatMap(([, , groups]) => groups));

/** @type {(words: string[], labels: string[]) => Section[]} */
function matching(words, labels) {
  /** @type {(group: Group) => Group} */
  const narrowed = ([title, cases]) => {
    const wanted = words.filter((word) => !title.toLowerCase().includes(word));
    /** @type {(row: Case) => boolean} */
    const matches = ([name, label, spec, , , , { message, output }]) =>
      (labels.length === 0 || labels.includes(text(label))) &&
      wanted.every((word) => [name, spec, message, output].some((at) => lowerTexts[at]?.includes(word)));
    return [title, cases.filter(matches)];
  };
  /** @type {Section[]} */
  const sections = data.sections.map(([title, needsAttention, groups]) => [
    title,
    needsAttention,
    groups.map(narrowed).filter(([, cases]) => cases.length > 0),
  ]);
  return sections.filter(([, , groups]) => groups.length > 0);
}

/**
 * What the names have after their first segment, so that a closed group shows whom it holds.
 * @type {(cases: Case[]) => string}
 */
function sample(cases) {
  const most = 12;
  const names = [...new Set(cases.map(([name]) => text(name).split('.')[1] ?? text(name)))];
  return names.slice(0, most).join(', ') + (names.length > most ? ', …' : '');
}

/** @type {(section: Section, shown: number) => HTMLElement} */
function drawSection([title, needsAttention, groups], shown) {
  const open = (needsAttention ? size(groups) : shown) <= FEW;
  /** @type {(group: Group) => HTMLElement} */
  const drawGroup = ([cause, cases]) => {
    const summary = [
      element('span', 'count', counted(cases.length)),
      element('span', 'title', cause),
      element('span', 'sample', sample(cases)),
    ];
    return fold('group', summary, () => paged(cases, (row) => drawCase(row, shown === 1)), open);
  };
  const heading = element('h2', '', title, ' ', element('span', 'quiet', counted(size(groups))));
  return element('section', '', heading, ...paged(groups, drawGroup));
}

function drawList() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const boxes = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll('#controls :checked')]);
  const sections = matching(words, boxes.map((box) => box.value));
  const [shown, all] = [totalSize(sections), totalSize(data.sections)];
  const drawn = sections.map((section) => drawSection(section, shown));
  if (shown === 0) drawn.push(element('p', 'quiet', 'No case matches.'));
  document.getElementById('cases').replaceChildren(...drawn);
  document.getElementById('shown').textContent = `${counted(shown)} of ${counted(all)} cases`;
}

document.getElementById('controls').addEventListener('input', drawList);
// A browser restores the controls after going back, and sends no event for that.
window.addEventListener('pageshow', drawList);
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === search) return;
  event.preventDefault();
  search.focus();
});
