// Shows the view that the address names: #/detect, #/models/cars@3, #/jobs/7 and so on.

import { showDetect } from './detect.js';
import { fill, h } from './dom.js';
import { showJob } from './job.js';
import { showJobs } from './jobs.js';
import { showModel, showModels } from './models.js';
import { showNewJob } from './new_job.js';
import { askForToken, watchToken } from './token.js';
import { hint, problem } from './widgets.js';

const main = /** @type {HTMLElement} */ (document.querySelector('main'));
let visit = new AbortController();

/**
 * @param {string} section
 * @param {string} name
 * @returns {[string, View]} The tab that the view belongs to, and the view.
 */
function route(section, name) {
  if (section === 'models') return ['Models', name ? showModel : showModels];
  if (section === 'jobs') return ['Jobs', name ? showJob : showJobs];
  if (section === 'new-job') return ['Jobs', showNewJob];
  return ['Detect', showDetect];
}

async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [, section = '', name = ''] = location.hash.split('/');
  const [tab, view] = route(section, name);
  document.title = `${tab} · cascaded`;
  for (const link of document.querySelectorAll('nav a')) {
    if (link.textContent === tab) link.setAttribute('aria-current', 'page');
    else link.removeAttribute('aria-current');
  }
  const root = h('div', { class: 'stack' }, hint('Loading…'));
  fill(main, root);
  try {
    await view(root, decodeURIComponent(name), signal);
  } catch (error) {
    fill(root, problem(error, h('div', { class: 'row' },
      h('button', { type: 'button', click: show }, 'Try again'),
      name && h('a', { class: 'button', href: `#/${tab.toLowerCase()}` }, `Back to ${tab}`))));
  }
}

addEventListener('hashchange', () => {
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  show();
});
/** @type {HTMLElement} */ (document.getElementById('token-button')).onclick = askForToken;
watchToken(show);
show();
