// The list of jobs, kept up to date.

import { json, pathOf, poll } from './api.js';
import { fill, h, refill } from './dom.js';
import { time } from './format.js';
import { modelOf, progressBar, runTime, stateBadge, timeLeft } from './job_state.js';
import { card, command, heading, hint, link, problem, table } from './widgets.js';

const PAGE_SIZE = 20;
const RELOAD_MS = 4500;

/** @param {Job[]} jobs */
function jobTable(jobs) {
  return table(
    [['Job'], ['State'], ['Time', 'wide'], ['Created', 'number wide']],
    jobs.map((job) => [
      link('jobs', job.name,
        `${job.name}. ${job.evaluation_report ? 'Evaluate' : 'Train'} ${modelOf(job)}`),
      [stateBadge(job), job.state === 'JOB_STATE_RUNNING' && progressBar(job)],
      runTime(job) || timeLeft(job),
      time(job.create_time)]));
}

/** @type {View} */
export async function showJobs(root, _name, signal) {
  const failure = h('div', { class: 'stack' });
  const list = h('div', { class: 'stack' });
  const pages = ['']; // The token of each page that leads to the one shown.
  let next = '';
  /** @type {Job[]} */
  let jobs = [];
  let loaded = -Infinity;

  const load = async () => {
    const asked = pages[pages.length - 1];
    const query = new URLSearchParams({ page_size: String(PAGE_SIZE), page_token: asked });
    /** @type {{jobs: Job[], next_page_token: string}} */
    const page = await json(`v1/jobs?${query}`, { signal });
    if (asked !== pages[pages.length - 1]) return;
    ({ jobs, next_page_token: next } = page);
    loaded = performance.now();
    draw();
  };
  const draw = () => {
    newer.hidden = pages.length === 1;
    older.hidden = !next;
    fill(failure);
    refill(list, jobs.length > 0 ? card('', jobTable(jobs)) : card('No jobs yet',
      hint('A job trains a model or measures one. Start one here on a dataset that is on the ',
        'server, or from a terminal on a folder of labelled photos.'),
      command('Train', 'cascadectl train NAME --data FOLDER')));
  };
  // A page of reports is large, so between its loads only the first job in the queue is asked for.
  const refresh = async () => {
    const active = jobs.filter((job) => !job.end_time).pop();
    if (performance.now() - loaded > RELOAD_MS) {
      await load();
    } else if (active) {
      const { job } = await json(pathOf('jobs', active.name), { signal });
      Object.assign(active, { progress: undefined }, job);
      draw();
    }
    return 1000;
  };
  /** @param {unknown} error */
  const failed = (error) => refill(failure, problem(error));
  /**
   * @param {string} title
   * @param {() => void} turn
   */
  const pager = (title, turn) => h('button', { type: 'button', hidden: true, click: () => {
    turn();
    load().catch(failed);
  } }, title);
  const newer = pager('Newer', () => pages.length > 1 && pages.pop());
  const older = pager('Older', () => pages.includes(next) || pages.push(next));

  fill(root,
    heading(h('h1', {}, 'Jobs'), h('a', { class: 'button primary', href: '#/new-job' }, 'New job')),
    failure, list, h('div', { class: 'row' }, newer, older));
  await poll(signal, refresh, failed);
}
