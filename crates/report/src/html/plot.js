// The plot of error against input.

/**
 * @typedef {{at: (value: number) => number, ticks: number[]}} Axis `at` runs from 0 to 1.
 * @typedef {{operand: number, ulps: number, bound: number}} Point
 * @typedef {Axis & {title: string, tick: (error: number) => string, of: (point: Point) => number,
 *   bound: number}} ErrorAxis `of` and `bound` are in its unit.
 */

const PLOT = { width: 860, height: 270, left: 76, right: 24, top: 12, bottom: 44 };
/** A range whose bound is too great for a float has the greatest float, so its share is unknown. */
const GREATEST_BOUND = 3.4e38;

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Child[]) => Element} */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * About `count` powers of ten between two exponents, with 1 among them if it is in reach.
 * @type {(low: number, high: number, count: number) => number[]}
 */
function powersOfTen(low, high, count) {
  const step = Math.max(1, Math.ceil((high - low) / count));
  const powers = [];
  for (let power = Math.ceil(low / step) * step; power <= high; power += step) {
    powers.push(Number(`1e${power}`));
  }
  return powers.filter((power) => power > 0 && Number.isFinite(power));
}

/**
 * Logarithmic outwards from zero, since each range of inputs is a span of exponents.
 * @type {(operands: number[]) => Axis}
 */
function inputAxis(operands) {
  const gap = 0.12;
  const sizes = operands.filter((x) => x !== 0).map((x) => Math.log10(Math.abs(x)));
  if (sizes.length === 0) return { at: () => 0.5, ticks: [0] };
  const [low, high] = [Math.floor(Math.min(...sizes)), Math.floor(Math.max(...sizes)) + 1];
  const signs = [-1, 1].filter((sign) => operands.some((x) => Math.sign(x) === sign));
  const [from, to] = [Math.min(0, ...signs), Math.max(0, ...signs)];
  /** @type {(x: number) => number} */
  const outwards = (x) => gap + ((1 - gap) * (Math.log10(Math.abs(x)) - low)) / (high - low);
  const powers = powersOfTen(low, high, 10 / signs.length);
  return {
    at: (x) => ((x === 0 ? 0 : Math.sign(x) * outwards(x)) - from) / (to - from),
    ticks: [0, ...signs.flatMap((sign) => powers.map((power) => sign * power))],
  };
}

/** @type {(ulps: ?number, bound: ?number) => number} */
const shareOfBound = (ulps, bound) =>
  ulps === 0 ? 0 : Math.abs((ulps ?? Infinity) / (bound ?? Infinity));

/** @type {(share: number) => string} */
const percent = (share) => `${rounded(100 * share)}%`;

/**
 * For one bound over all inputs. Linear, unless that would flatten the bound.
 * @type {(points: Point[]) => ErrorAxis}
 */
function ulpAxis(points) {
  const bound = Math.max(0.5, points[0].bound);
  const top = 1.15 * Math.max(bound, ...points.map((point) => point.ulps));
  /** @type {Omit<ErrorAxis, 'at' | 'ticks'>} */
  const meaning = {
    title: 'ulp',
    tick: rounded,
    of: (point) => point.ulps,
    bound: points[0].bound,
  };
  if (top > 30 * bound) {
    const at = (/** @type {number} */ ulps) => Math.log1p(ulps) / Math.log1p(2 * top);
    const powers = powersOfTen(0, Math.log10(2 * top), 6);
    return { ...meaning, at, ticks: [0, ...powers.filter((power) => at(power) > 0.06)] };
  }
  const unit = 10 ** Math.floor(Math.log10(top / 5));
  const step = unit * [1, 2, 5, 10].find((factor) => top / (unit * factor) <= 6);
  const ticks = Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => index * step);
  return { ...meaning, at: (ulps) => ulps / top, ticks };
}

/**
 * For a bound that varies. The worst error is the largest share of its bound, so in ulps another
 * dot could stand above it.
 * @type {(points: Point[]) => ErrorAxis}
 */
function shareAxis(points) {
  const of = (/** @type {Point} */ point) => shareOfBound(point.ulps, point.bound);
  const sizes = points.map((point) => Math.log10(of(point))).filter(Number.isFinite);
  const [low, high] = [Math.floor(Math.min(-1, ...sizes)), Math.max(0, ...sizes)];
  const at = (/** @type {number} */ share) => (Math.log10(share) - low) / (1.1 * (high - low));
  return {
    title: 'share of the bound',
    tick: percent,
    of,
    bound: 1,
    at,
    ticks: powersOfTen(low, high, 6),
  };
}

/** @type {(worst: Worst) => Child[]} */
function plot([worstUlps, worstBound, , ranges]) {
  const points = ranges
    .filter((range) => range.every(Number.isFinite) && range[3] < GREATEST_BOUND)
    .map(([, operand, ulps, bound]) => ({ operand, ulps: Math.abs(ulps), bound: Math.abs(bound) }))
    .sort((a, b) => a.operand - b.operand);
  if (points.length === 0) return [];
  // The ranges hold the same numbers as the worst error, but as floats.
  const isNear = (/** @type {number} */ a, /** @type {?number} */ b) => Math.abs(a - b) <= 1e-6 * a;
  const worst = points.filter(
    ({ ulps, bound }) => isNear(ulps, worstUlps) && isNear(bound, worstBound),
  );
  const varies = points.some(({ bound }) => !isNear(bound, worstBound));
  const inputs = inputAxis(points.map((point) => point.operand));
  const errors = varies ? shareAxis(points) : ulpAxis(points);
  const [left, right] = [PLOT.left, PLOT.width - PLOT.right];
  const [top, bottom] = [PLOT.top, PLOT.height - PLOT.bottom];
  const x = (/** @type {number} */ operand) => left + inputs.at(operand) * (right - left);
  const y = (/** @type {number} */ error) =>
    bottom - Math.max(0, Math.min(1, errors.at(error))) * (bottom - top);
  /** @type {(x: number, y: number, anchor: string, words: string) => Element} */
  const label = (x, y, anchor, words) => shape('text', { x, y, 'text-anchor': anchor }, words);

  const grid = [
    ...errors.ticks.flatMap((error) => [
      shape('path', { class: 'grid', d: `M${left} ${y(error)}H${right}` }),
      label(left - 8, y(error) + 4, 'end', errors.tick(error)),
    ]),
    ...inputs.ticks.flatMap((operand) => [
      shape('path', { class: 'grid', d: `M${x(operand)} ${top}V${bottom}` }),
      label(x(operand), bottom + 18, 'middle', rounded(operand)),
    ]),
    label((left + right) / 2, PLOT.height - 4, 'middle', 'first operand'),
    shape(
      'g',
      { transform: 'rotate(-90)' },
      label(-(top + bottom) / 2, 12, 'middle', errors.title),
    ),
  ];
  const line = shape('path', { class: 'bound', d: `M${left} ${y(errors.bound)}H${right}` });
  const centre = (/** @type {Point} */ point) => ({
    cx: x(point.operand),
    cy: y(errors.of(point)),
  });
  const dots = points.map((point) => {
    const look = point.ulps > point.bound ? { class: 'over', r: 4.5 } : { class: 'within', r: 3 };
    const title = shape('title', {}, `${point.ulps} of ${point.bound} ulp at ${point.operand}`);
    return shape('circle', { ...look, ...centre(point) }, title);
  });
  const rings = worst.map((point) => shape('circle', { class: 'worst', r: 8, ...centre(point) }));

  const over = points.filter((point) => point.ulps > point.bound).length;
  const share = shareOfBound(worstUlps, worstBound);
  const caption = [
    `The worst error in each of ${countOf(points.length, 'range')} of inputs; ${over || 'none'} over the dashed bound.`,
    varies &&
      `The bound varies with the input, so the worst error is the largest share of it, here ${percent(share)}.`,
    worst.length > 0
      ? 'A ring marks the worst of all.'
      : 'The worst of all has no dot: its operand or its bound is off the scale.',
    'Negligible errors, those past 3.4e38 ulp and wrong special values are left out.',
  ]
    .filter(Boolean)
    .join(' ');
  const frame = { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: 'img', 'aria-label': caption };
  const drawing = element('div', '', shape('svg', frame, ...grid, line, ...dots, ...rings));
  return [element('figure', 'plot', drawing, element('figcaption', '', caption))];
}
