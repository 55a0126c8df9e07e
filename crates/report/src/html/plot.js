// The plot of error against input.

/**
 * @typedef {{at: (value: number) => number, ticks: number[]}} Axis `at` runs from 0 to 1.
 * @typedef {{operand: number, ulps: number, bound: number}} Point
 */

const PLOT = { width: 860, height: 270, left: 64, right: 24, top: 12, bottom: 44 };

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

/**
 * Linear, unless that would flatten the tightest bound. A bound far above every error, as an
 * absolute one is near zero, runs along the top.
 * @type {(points: Point[]) => Axis}
 */
function errorAxis(points) {
  const worst = Math.max(...points.map((point) => point.ulps));
  const bounds = points.map((point) => point.bound);
  const tightest = Math.max(0.5, Math.min(...bounds));
  const loosest = Math.min(Math.max(...bounds), 1000 * Math.max(worst, tightest));
  const top = 1.15 * Math.max(worst, loosest, tightest);
  if (top > 30 * tightest) {
    const at = (/** @type {number} */ ulps) => Math.min(1, Math.log1p(ulps) / Math.log1p(2 * top));
    const powers = powersOfTen(0, Math.log10(2 * top), 6);
    return { at, ticks: [0, ...powers.filter((power) => at(power) > 0.06)] };
  }
  const unit = 10 ** Math.floor(Math.log10(top / 5));
  const step = unit * [1, 2, 5, 10].find((factor) => top / (unit * factor) <= 6);
  const ticks = Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => index * step);
  return { at: (ulps) => Math.min(1, ulps / top), ticks };
}

/** @type {(ranges: RangeWorst[]) => Child[]} */
function plot(ranges) {
  const points = ranges
    .filter((range) => range.every(Number.isFinite))
    .map(([, operand, ulps, bound]) => ({ operand, ulps: Math.abs(ulps), bound: Math.abs(bound) }))
    .sort((a, b) => a.operand - b.operand);
  if (points.length === 0) return [];
  const [inputs, errors] = [inputAxis(points.map((point) => point.operand)), errorAxis(points)];
  const [left, right] = [PLOT.left, PLOT.width - PLOT.right];
  const [top, bottom] = [PLOT.top, PLOT.height - PLOT.bottom];
  const x = (/** @type {number} */ operand) => left + inputs.at(operand) * (right - left);
  const y = (/** @type {number} */ ulps) => bottom - errors.at(ulps) * (bottom - top);
  /** @type {(x: number, y: number, anchor: string, words: string) => Element} */
  const label = (x, y, anchor, words) => shape('text', { x, y, 'text-anchor': anchor }, words);

  const grid = [
    ...errors.ticks.flatMap((ulps) => [
      shape('path', { class: 'grid', d: `M${left} ${y(ulps)}H${right}` }),
      label(left - 8, y(ulps) + 4, 'end', rounded(ulps)),
    ]),
    ...inputs.ticks.flatMap((operand) => [
      shape('path', { class: 'grid', d: `M${x(operand)} ${top}V${bottom}` }),
      label(x(operand), bottom + 18, 'middle', rounded(operand)),
    ]),
    label((left + right) / 2, PLOT.height - 4, 'middle', 'first operand'),
    shape('g', { transform: 'rotate(-90)' }, label(-(top + bottom) / 2, 12, 'middle', 'ulp')),
  ];
  const corners = points.map((point) => `L${x(point.operand)} ${y(point.bound)}`).join('');
  const line = shape('path', { class: 'bound', d: `M${left} ${y(points[0].bound)}${corners}H${right}` });
  const dots = points.map(({ operand, ulps, bound }) => {
    const look = ulps > bound ? { class: 'over', r: 4.5 } : { class: 'within', r: 3 };
    const title = shape('title', {}, `${ulps} of ${bound} ulp at ${operand}`);
    return shape('circle', { ...look, cx: x(operand), cy: y(ulps) }, title);
  });

  const over = points.filter((point) => point.ulps > point.bound).length;
  const caption =
    `The worst error in each of ${points.length} ranges of inputs; ${over || 'none'} over the ` +
    'dashed bound. Negligible errors, infinite ones and wrong special values are not drawn.';
  const frame = { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: 'img', 'aria-label': caption };
  const drawing = shape('svg', frame, ...grid, line, ...dots);
  return [element('figure', 'plot', drawing, element('figcaption', '', caption))];
}
