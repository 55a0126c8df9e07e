// One case: its row, and all that is known of it.

/** @type {(words: string) => HTMLElement} */
function block(words) {
  const made = element('pre', '', words.trimEnd());
  // The keyboard must reach what may scroll.
  made.tabIndex = 0;
  return made;
}

/** @type {(label: string) => HTMLElement} */
const badge = (label) => element('span', `badge ${label}`, label);

/** @type {(line: string) => HTMLElement} */
function command(line) {
  const code = element('code', '', line);
  const copy = button('copy', 'Copy', () => {
    getSelection().selectAllChildren(code);
    // `navigator.clipboard` is missing on a page that comes over plain HTTP.
    copy.textContent = document.execCommand('copy') ? 'Copied' : 'Press Ctrl+C';
  });
  copy.setAttribute('aria-live', 'polite');
  copy.addEventListener('blur', () => (copy.textContent = 'Copy'));
  return element('div', 'command', code, copy);
}

/** @type {(failure: Failure) => HTMLElement} */
function ruleOf({ rule, text: sentence, link }) {
  const made = element('p', 'rule', text(sentence), ' ', element('span', 'id', text(rule)));
  if (link === null) return made;
  const target = { href: text(link), target: '_blank', rel: 'noreferrer' };
  made.append(' ', Object.assign(element('a', '', 'Specification'), target));
  return made;
}

/**
 * Each rule once, with every way in which it was broken.
 * @type {(failures: Failure[]) => HTMLElement[]}
 */
function brokenRules(failures) {
  return onePerRule(failures).map((first) => {
    const ways = failures.filter(({ rule }) => rule === first.rule).map(({ how }) => how);
    const notes = [...ways, first.demand].map((note) => element('p', 'note', text(note)));
    return element('div', 'broken', ruleOf(first), ...notes);
  });
}

/** @type {(failures: Failure[]) => Failure[]} */
const onePerRule = (failures) => [
  ...new Map(failures.map((failure) => [failure.rule, failure])).values(),
];

/** @type {(retry: [string, TextPlace, TextPlace]) => HTMLElement} */
function retry([status, message, output]) {
  const blocks = [text(message), text(output)].filter(Boolean).map(block);
  return element('div', 'retry', badge(status), ...blocks);
}

/** @type {(worst: Worst) => string} */
const errorOfBound = ([ulps, bound]) => `${rounded(ulps)} of ${rounded(bound)} ulp`;

/**
 * Whether the case failed for something else than its worst error.
 * @type {(row: Case) => boolean}
 */
const failsWithinBound = ([, label, , , , , { worst }]) =>
  text(label) === 'fail' && worst !== undefined && shareOfBound(worst[0], worst[1]) <= 1;

/** @type {(row: Case, worst: Worst) => Child[]} */
function worstError(row, worst) {
  const caveat = 'This is within the bound. The case fails for the results that its message names.';
  return [
    element('p', '', `${errorOfBound(worst)} at ${text(worst[2])}`),
    ...(failsWithinBound(row) ? [element('p', 'note', caveat)] : []),
    ...plot(worst),
  ];
}

/** @type {(row: Case) => HTMLElement} */
function account(row) {
  const [name, , spec, options, , , details] = row;
  const { news, progress, message, output, repro, failures, worst, before, retries, pictures } =
    details;
  /** @type {(place: TextPlace | undefined) => Child[] | false} */
  const blockOf = (place) => place !== undefined && [block(text(place))];
  const earlier = () => [block(before.map(text).join('\n'))];
  return fieldList([
    ['Not in the baseline', blockOf(news)],
    ['Progress', progress !== undefined && [text(progress)]],
    ['Message', blockOf(message)],
    ['Rules', failures && brokenRules(failures)],
    ['Rerun', [command(`${data.program} run ${text(details.filters ?? name)}${text(options)}`)]],
    ['Reproducer', repro !== undefined && [command(text(repro))]],
    ['Pictures', pictures && gallery(pictures)],
    ['Worst error', worst && worstError(row, worst)],
    ['Driver output', blockOf(output)],
    ['Retried alone', retries?.map(retry)],
    [
      'Ran after',
      before && [
        fold('', [`${countOf(before.length, 'case')} in its worker`], earlier, before.length <= 5),
      ],
    ],
    ['Section', text(spec) !== '' && [text(spec)]],
  ]);
}

/** @type {(row: Case) => Child[]} */
function caseSummary(row) {
  const [name, label, , , checks, seconds, { news, worst }] = row;
  return [
    badge(text(label)),
    element('span', 'name', text(name)),
    ...(news === undefined ? [] : [element('span', 'news', 'fails differently')]),
    element('span', 'figure', worst && !failsWithinBound(row) ? errorOfBound(worst) : ''),
    element('span', 'figure checks', checks ? countOf(checks, 'check') : ''),
    element('span', 'figure seconds', seconds ? `${seconds.toFixed(2)} s` : ''),
  ];
}
