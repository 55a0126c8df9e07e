// One group of cases: its row, and what its cases have in common.

const HARM_MEANINGS = new Map([
  ['wrong_result', 'A valid program gets wrong data, or memory is overwritten.'],
  ['valid_program_fails', 'A valid program crashes, hangs, does not build or is refused.'],
  ['detail', "A query's answer, a zero's sign, a special value or a message's form is wrong."],
  ['invalid_call', 'An invalid call is accepted, gets another code, or crashes.'],
]);

/**
 * How the names start, so that a closed group shows whom it holds.
 * @type {(title: string, cases: Case[]) => string}
 */
function sample(title, cases) {
  const most = 12;
  const start = (/** @type {Case} */ [name]) => {
    const segments = text(name).split('.');
    return segments.slice(segments[0] === title ? 1 : 0, 2).join('.');
  };
  const names = cases.length === 1 ? [text(cases[0][0])] : [...new Set(cases.map(start))];
  return names.slice(0, most).join(', ') + (names.length > most ? ', …' : '');
}

/** @type {(group: Group, shown: Case[]) => Child[]} */
function groupSummary({ title, harm, cases }, shown) {
  const share = shown.length < cases.length ? `${counted(shown.length)} of ` : '';
  const words = [
    element('span', 'title', text(title)),
    element('span', 'sample', sample(text(title), shown)),
  ];
  return [
    element('span', 'count', share + counted(cases.length)),
    ...(harm === null ? [] : [element('span', `harm ${text(harm)}`, text(harm))]),
    element('span', 'words', ...words),
  ];
}

/**
 * The harm, and the rules that all the cases break.
 * @type {(group: Group) => Child[]}
 */
function common({ harm, cases }) {
  const [first, ...rest] = cases.map(([, , , , , , { failures }]) => failures ?? []);
  const isShared = (/** @type {Failure} */ { rule }) =>
    rest.every((failures) => failures.some((failure) => failure.rule === rule));
  const rules = rest.length === 0 ? [] : onePerRule(first).filter(isShared);
  if (harm === null && rules.length === 0) return [];
  return [
    fieldList([
      ['Harm', harm !== null && [HARM_MEANINGS.get(text(harm)) ?? text(harm)]],
      ['All break', rules.length > 0 && rules.map(ruleOf)],
    ]),
  ];
}
