// Where a job stands, in words and as a bar.

import { h } from './dom.js';
import { count, duration } from './format.js';
import { badge } from './widgets.js';

/** @param {Job} job */
export function stateBadge(job) {
  return badge(job.state.replace('JOB_STATE_', '').toLowerCase());
}

/** @param {Job} job The version that it made or measures, or else the name that it will take. */
export function modelOf(job) {
  return job.evaluation_report ? job.evaluation_report.model : job.result || job.model;
}

/** @param {Job} job */
export function runTime({ start_time: start, end_time: end }) {
  return start && end && duration((Date.parse(end) - Date.parse(start)) / 1000);
}

/** @param {Job} job */
export function timeLeft({ progress }) {
  return progress && progress.seconds_left !== undefined &&
    `about ${duration(progress.seconds_left)} left`;
}

/** @param {Job} job */
export function activity({ state, progress }) {
  if (state === 'JOB_STATE_QUEUED') return 'Waiting for earlier jobs';
  if (!progress) return 'Starting';
  const part = `${count(progress.done)} of ${count(progress.total)}`;
  /** @type {Record<string, string>} */
  const phases = {
    TRAINING_PHASE_LOADING: `Reading ${part} files`,
    TRAINING_PHASE_MINING: `Stage ${progress.stage}: found ${part} negatives`,
    TRAINING_PHASE_BOOSTING: `Stage ${progress.stage}: ${count(progress.done)} trees`,
    TRAINING_PHASE_EVALUATING: `Scanned ${part} photos`,
  };
  return phases[progress.phase] || 'Working';
}

/** @param {Job} job A bar without a value while there is no telling. */
export function progressBar({ progress, report, evaluation_report: evaluation }) {
  const bar = h('progress', { 'aria-label': 'Progress' });
  if (evaluation && progress) {
    bar.value = Number(progress.done) / Number(progress.total);
  } else if (report && report.settings && report.settings.stages) {
    bar.value = report.stages.length / report.settings.stages;
  }
  return bar;
}
