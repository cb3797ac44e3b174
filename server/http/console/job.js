// One job, live.

import { json, pathOf, poll } from './api.js';
import { SHARE, lineChart } from './chart.js';
import { fill, h, refill } from './dom.js';
import { figuresCard } from './figures.js';
import { count, duration, family, percent, size, time } from './format.js';
import { activity, modelOf, progressBar, runTime, stateBadge, timeLeft } from './job_state.js';
import { address, card, facts, heading, link, problem, table } from './widgets.js';

/** @param {Stage} stage */
function ratesOf({ rounds }) {
  return rounds[rounds.length - 1] || { hit_rate: 0, false_alarm_rate: 0 };
}

/**
 * @param {Stage[]} stages
 * @param {number} planned How many to leave room for.
 */
function stageCharts(stages, planned) {
  const last = Math.max(stages.length, planned, 2) - 1;
  const step = Math.ceil(last / 10);
  const x = {
    ticks: Array.from({ length: Math.ceil(last / step) + 1 }, (_, i) => i * step),
    format: String,
  };
  /**
   * @param {string} name
   * @param {'hit_rate' | 'false_alarm_rate'} key
   */
  const rate = (name, key) => ({ name, points: stages.map(ratesOf).map((rates, i) =>
    ({ x: i, y: rates[key], note: `Stage ${i}: ${percent(rates[key])}` })) });

  const passing = stages.map(({ acceptance_ratio: ratio }, i) => (
    { x: i, y: Math.log10(Math.max(ratio, 1e-12)), note: `Stage ${i}: ${ratio.toPrecision(3)}` }));
  const decades = Math.max(1, Math.ceil(-Math.min(...passing.map((point) => point.y)) / 4));
  const powers = {
    ticks: [-4, -3, -2, -1, 0].map((tick) => tick * decades),
    format: (/** @type {number} */ power) => (power === 0 ? '1' : `1e${power}`),
  };
  return h('div', { class: 'halves' },
    card('Rates by stage', lineChart({
      title: 'Hit rate and false-alarm rate of each stage', across: 'Stage', x, y: SHARE,
      series: [rate('Hit rate', 'hit_rate'), rate('False-alarm rate', 'false_alarm_rate')] })),
    card('Background that still passes', lineChart({
      title: 'The share of background windows that reach each stage', across: 'Stage', x, y: powers,
      series: [{ name: 'Share of windows that reach the stage', points: passing }] })));
}

/** @param {Stage[]} stages */
function stageTable(stages) {
  return card('Stages', table(
    [['Stage'], ['Positives', 'number wide'], ['Negatives', 'number wide'], ['Trees', 'number'],
      ['Hit rate', 'number'], ['False alarms', 'number'], ['Time', 'number wide']],
    stages.map((stage, i) => [
      String(i), count(stage.positives_kept), count(stage.negatives), count(stage.rounds.length),
      percent(ratesOf(stage).hit_rate), percent(ratesOf(stage).false_alarm_rate),
      duration(stage.seconds)])));
}

/** @param {Job} job */
function summary(job) {
  const { report } = job;
  const settings = report && report.settings;
  const served = job.result || job.evaluation_report;
  return [
    job.error && problem(`The job failed: ${job.error}`, link('new-job', '', 'Start another job')),
    card('',
      !job.end_time && h('div', {},
        h('div', { class: 'row apart' },
          h('span', {}, activity(job)), h('span', { class: 'muted' }, timeLeft(job))),
        progressBar(job)),
      report && report.stop_message && h('p', {}, report.stop_message),
      facts([
        ['Model', served ? link('models', modelOf(job)) : job.model],
        ['Dataset', job.dataset],
        ['Features', settings && family(settings.features)],
        ['Window', settings && size(settings.window)],
        ['Examples', settings && count(report.examples)],
        ['Created', time(job.create_time)],
        ['Took', runTime(job)],
      ])),
  ];
}

/** @param {Job} job */
function results({ report, evaluation_report: evaluation, end_time: ended }) {
  const planned = (!ended && report && report.settings && report.settings.stages) || 0;
  const { warnings } = evaluation || report || { warnings: [] };
  return [
    warnings.length > 0 && h('div', { class: 'notice' }, warnings.map((text) => h('p', {}, text))),
    evaluation && evaluation.figures && figuresCard(evaluation.figures, 'of this dataset'),
    report && report.held_back && figuresCard(report.held_back, 'that training held back'),
    report && report.stages.length > 0 &&
      [stageCharts(report.stages, planned), stageTable(report.stages)],
  ];
}

/** @type {View} */
export async function showJob(root, name, signal) {
  const path = pathOf('jobs', name);
  const title = h('div', { class: 'row', 'aria-live': 'polite' });
  const [failure, top, rest] = [0, 1, 2].map(() => h('div', { class: 'stack' }));
  const tryIt = h('a', { class: 'button primary', hidden: true }, 'Try the model');
  const cancel = h('button', { class: 'danger', type: 'button', hidden: true }, 'Cancel job');
  /** @param {unknown} error */
  const failed = (error) => refill(failure, problem(error));

  /** @param {{job: Job}} answer */
  const draw = ({ job }) => {
    refill(title, h('h1', {}, `Job ${job.name}: ${job.evaluation_report ? 'evaluate' : 'train'} `,
      modelOf(job)), stateBadge(job));
    cancel.hidden = Boolean(job.end_time);
    tryIt.hidden = !job.result;
    tryIt.href = address('detect', job.result);
    fill(failure);
    refill(top, summary(job));
    refill(rest, results(job));
    return job.end_time ? undefined : 500;
  };
  cancel.addEventListener('click', () => {
    if (!confirm(`Cancel job ${name}? Stages that it has finished are kept as a partial model.`)) return;
    json(`${path}:cancel`, { method: 'POST', signal }).then(draw, failed);
  });

  fill(root, heading(title, tryIt, cancel), failure, top, rest);
  await poll(signal, () => json(path, { signal }).then(draw), failed);
}
