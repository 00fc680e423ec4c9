/** Renders charts as inline SVG. All axes except counts are logarithmic, and their values are base-10 exponents. */
import type { RunRecord, SuiteRecord } from "../../engine/record.ts";
import { sumCounts } from "../../engine/stats.ts";
import { formatCount, toSingleLine } from "../text.ts";
import { html, type Markup } from "./markup.ts";

const WIDTH = 300;
const HEIGHT = 200;
const MARGIN = { left: 52, right: 16, top: 8, bottom: 36 };
const MAX_TICKS = 5;
const TICK_STEPS = [1, 2, 4, 5, 8, 10, 20];
/** Findings discovered earlier than 0.01 s are drawn at 0.01 s. */
const MIN_TIME_EXPONENT = -2;

interface Axis {
  readonly title: string;
  readonly min: number;
  readonly max: number;
  readonly step: number;
  formatLabel(value: number): string;
}

function createAxis(title: string, values: readonly number[], formatLabel: Axis["formatLabel"]): Axis {
  const minValue = values.reduce((left, right) => Math.min(left, right));
  const maxValue = values.reduce((left, right) => Math.max(left, right), minValue + 1);
  const roughStep = (maxValue - minValue) / MAX_TICKS;
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(roughStep)));
  const step = unit * (TICK_STEPS.find((multiple) => multiple * unit >= roughStep) as number);
  return { title, min: Math.floor(minValue), max: Math.ceil(maxValue), step, formatLabel };
}

function getTicks({ min, max, step }: Axis): number[] {
  const first = Math.ceil(min / step);
  return Array.from({ length: Math.floor(max / step) - first + 1 }, (_, index) => (first + index) * step);
}

type ToPixel = (x: number, y: number) => readonly [left: number, top: number];

function renderChart(name: string, x: Axis, y: Axis, drawSeries: (toPixel: ToPixel) => readonly Markup[]): Markup {
  const [right, bottom] = [WIDTH - MARGIN.right, HEIGHT - MARGIN.bottom];
  const scaleValue = (value: number, { min, max }: Axis, from: number, to: number): number =>
    Number((from + ((to - from) * (value - min)) / (max - min)).toFixed(1));
  const toPixel: ToPixel = (xValue, yValue) => [
    scaleValue(xValue, x, MARGIN.left, right),
    scaleValue(yValue, y, bottom, MARGIN.top),
  ];
  const columns = getTicks(x).map((tick) => {
    const [left] = toPixel(tick, y.min);
    return html`<path d="M${left} ${MARGIN.top}V${bottom}"/><text x="${left}" y="${bottom + 15}">${x.formatLabel(tick)}</text>`;
  });
  const rows = getTicks(y).map((tick) => {
    const [, top] = toPixel(x.min, tick);
    return html`<path d="M${MARGIN.left} ${top}H${right}"/><text class="end" x="${MARGIN.left - 6}" y="${top + 3}">${y.formatLabel(tick)}</text>`;
  });
  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${name}"><g class="axes">${columns}${rows}
<text x="${(MARGIN.left + right) / 2}" y="${HEIGHT - 4}">${x.title}</text>
<text transform="translate(9 ${(MARGIN.top + bottom) / 2}) rotate(-90)">${y.title}</text></g>${drawSeries(toPixel)}</svg>`;
}

function formatPowerOfTen(exponent: number): string {
  return exponent === 0 ? "1" : `1e${exponent}`;
}

/** Renders one plot per subject, on shared axes. */
export function renderScatterPlots({ axes, subjects }: SuiteRecord): Markup | undefined {
  const series = Object.entries(subjects)
    .map(([name, { plot }]) => {
      const points = Object.entries(plot).map(([bin, count]) => [...bin.split(",").map(Number), count]);
      return { name: toSingleLine(name), points, total: sumCounts(plot) };
    })
    .filter(({ total }) => total > 0);
  if (!axes || series.length === 0) return undefined;
  const [x, y] = [axes.x, axes.y].map((title, index) =>
    createAxis(
      toSingleLine(title),
      series.flatMap(({ points }) => points.map((point) => point[index])),
      formatPowerOfTen,
    ),
  );
  const title = `${y.title} against ${x.title}`;
  const figures = series.map(({ name, points, total }) => {
    const maxCount = points.reduce((max, [, , count]) => Math.max(max, count), 2);
    const renderPoints = (toPixel: ToPixel): Markup[] =>
      points.map(([xValue, yValue, count]) => {
        const [left, top] = toPixel(xValue, yValue);
        const radius = 1.5 + (2 * Math.log(count)) / Math.log(maxCount);
        return html`<circle cx="${left}" cy="${top}" r="${radius.toFixed(1)}"/>`;
      });
    return html`<figure><figcaption>${name} <small>${formatCount(total, "output")}</small></figcaption>
${renderChart(`${name}: ${title}`, x, y, renderPoints)}</figure>`;
  });
  return html`<h3>${title}</h3><p class="hint">A sample of each subject's outputs. A larger point represents more outputs.</p>
<div class="plots">${figures}</div>`;
}

function formatSeconds(exponent: number): string {
  return exponent < 0 ? (10 ** exponent).toFixed(-exponent) : String(10 ** exponent);
}

/**
 * Plots the finding count over time. A line that still rises at its right end suggests that a longer search would find
 * more.
 */
export function renderDiscoveryPlot({ findings, searchSeconds }: RunRecord): Markup | undefined {
  const toTimeExponent = (seconds: number): number => Math.max(MIN_TIME_EXPONENT, Math.log10(seconds));
  const times = findings
    .flatMap(({ seconds }) => (seconds === undefined ? [] : [seconds]))
    .sort((left, right) => left - right);
  if (times.length === 0) return undefined;
  const last = times[times.length - 1];
  const end = toTimeExponent(Math.max(last, searchSeconds));
  const x = createAxis("seconds of search", [toTimeExponent(times[0]), end], formatSeconds);
  const y = createAxis("findings", [0, times.length], String);
  const caption = `${formatCount(times.length, "finding")}, the last after ${last.toFixed(1)} s of ${searchSeconds.toFixed(1)} s`;
  const renderLine = (toPixel: ToPixel): Markup[] => {
    const steps = times.map((seconds, index) => `H${toPixel(toTimeExponent(seconds), index + 1).join("V")}`);
    return [html`<path class="line" d="M${toPixel(x.min, 0).join(" ")}${steps}H${toPixel(end, 0)[0]}"/>`];
  };
  return html`<figure><figcaption>Discoveries over time <small>${caption}</small></figcaption>
${renderChart(`Discoveries over time: ${caption}`, x, y, renderLine)}</figure>`;
}
