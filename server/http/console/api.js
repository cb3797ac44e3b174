// The calls of docs/http.md. Paths are relative, so the console also works below a proxy's prefix.

import { token } from './token.js';

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if no answer came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
export async function request(path, options = {}) {
  const headers = new Headers(token() ? { Authorization: `Bearer ${token()}` } : {});
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new ApiError('The server does not answer. Check that cascaded is running.', 0);
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  const message = error || `the server answered with status ${response.status}`;
  throw new ApiError(message[0].toUpperCase() + message.slice(1), response.status);
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
export async function json(path, options = {}) {
  return (await request(path, options)).json();
}

/**
 * @param {'models' | 'jobs'} collection
 * @param {string} name
 */
export function pathOf(collection, name) {
  return `v1/${collection}/${encodeURIComponent(name).replace(/%40/g, '@')}`;
}

/**
 * @param {'models' | 'datasets'} collection
 * @param {AbortSignal} signal
 */
async function listAll(collection, signal) {
  const all = [];
  let next = '';
  do {
    const query = new URLSearchParams({ page_size: '1000', page_token: next });
    const page = await json(`v1/${collection}?${query}`, { signal });
    all.push(...page[collection]);
    next = page.next_page_token;
  } while (next);
  return all;
}

/**
 * The stored versions by name, the newest first, and then the files of the server's folders.
 * @param {AbortSignal} signal
 * @returns {Promise<Model[]>}
 */
export async function listModels(signal) {
  return (await listAll('models', signal)).sort((a, b) =>
    Number(!a.version) - Number(!b.version) || a.name.localeCompare(b.name) || b.version - a.version);
}

/**
 * The newest first.
 * @param {AbortSignal} signal
 * @returns {Promise<Dataset[]>}
 */
export async function listDatasets(signal) {
  const datasets = await listAll('datasets', signal);
  return datasets.sort((a, b) => Date.parse(b.create_time) - Date.parse(a.create_time));
}

/**
 * Calls `step` until it gives no further delay, in milliseconds, or the view is left. It rests
 * while the tab is hidden, and outlasts a restart of the server, of which it tells `failed`.
 * @param {AbortSignal} signal
 * @param {() => Promise<number | undefined>} step
 * @param {(error: unknown) => void} failed
 */
export async function poll(signal, step, failed) {
  let delay = await step();
  while (delay) {
    const wait = delay;
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (signal.aborted) return;
    if (document.hidden) continue;
    delay = await step().catch((error) => {
      if (error instanceof ApiError && error.status >= 400 && error.status < 500) throw error;
      failed(error);
      return 2000;
    });
  }
}
