// Which cases a search and a filter leave.

/**
 * A `*` stands for any characters but spaces. All else stands for itself.
 * @type {(word: string) => RegExp}
 */
function pattern(word) {
  const pieces = word.split('*').filter(Boolean);
  return new RegExp(
    pieces.map((piece) => piece.replace(/[\\^$.+?()[\]{}|]/g, '\\$&')).join('\\S*'),
    'i',
  );
}

/** @type {(group: Group, row: Case) => (?TextPlace | undefined)[]} */
function searched({ title, harm }, [name, , spec, , , , { news, message, output, failures = [] }]) {
  const rules = failures.flatMap((failure) => [failure.rule, failure.text, failure.how]);
  return [name, title, harm, spec, news, message, output, ...rules];
}

/**
 * The groups that have matching cases, with those cases, in the order of the page.
 * @type {(view: View) => Map<Group, Case[]>}
 */
function matching({ search, statuses }) {
  const patterns = search.split(/\s+/).filter(Boolean).map(pattern);
  // Many cases share a text, so each is searched once.
  const hits = patterns.map((wanted) => data.texts.map((words) => wanted.test(words)));
  const found = new Map();
  for (const group of data.sections.flatMap((section) => section.groups)) {
    const cases = group.cases.filter(
      (row) =>
        (statuses.length === 0 || statuses.includes(text(row[1]))) &&
        hits.every((hit) => searched(group, row).some((place) => hit[place])),
    );
    if (cases.length > 0) found.set(group, cases);
  }
  return found;
}
