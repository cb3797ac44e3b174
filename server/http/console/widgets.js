// The pieces that several views are made of.

import { ApiError } from './api.js';
import { fill, h } from './dom.js';
import { askForToken } from './token.js';

/**
 * @param {string} title
 * @param {Content[]} content
 */
export function card(title, ...content) {
  return h('section', { class: 'card stack' }, title && h('h2', {}, title), content);
}

/**
 * @param {Content} title
 * @param {Content[]} actions
 */
export function heading(title, ...actions) {
  return h('div', { class: 'row apart' }, title, h('div', { class: 'row' }, actions));
}

/**
 * @param {string} view
 * @param {string} name
 */
export function address(view, name) {
  return `#/${view}/${encodeURIComponent(name).replace(/%40/g, '@')}`;
}

/**
 * @param {string} view
 * @param {string} name
 */
export function link(view, name, text = name) {
  return h('a', { href: address(view, name) }, text);
}

/** @param {string} text */
export function badge(text, kind = text) {
  return h('span', { class: `badge ${kind}` }, text);
}

/** @param {Content[]} content */
export function hint(...content) {
  return h('p', { class: 'muted' }, content);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h('label', {}, label, control);
}

/** @param {[string, Content][]} entries Those without a value are left out. */
export function facts(entries, style = '') {
  return h('dl', { class: `facts ${style}` }, entries.map(([term, value]) =>
    value && h('div', {}, h('dt', {}, term), h('dd', {}, value))));
}

/**
 * @param {[string, string?][]} columns Each has a title and classes: `number`, or `wide` for one
 *     that a narrow screen does without.
 * @param {Content[][]} rows
 */
export function table(columns, rows) {
  /** @param {number} column */
  const style = (column) => ({ class: columns[column][1] || false });
  return h('div', { class: 'scroll' }, h('table', {},
    h('thead', {}, h('tr', {}, columns.map(([title], i) => h('th', style(i), title)))),
    h('tbody', {}, rows.map((row) => h('tr', {}, row.map((cell, i) => h('td', style(i), cell)))))));
}

/**
 * A command line to copy.
 * @param {string} title
 * @param {string} text
 */
export function command(title, text) {
  const block = h('pre', {}, text);
  const copy = h('button', { class: 'quiet', type: 'button', 'aria-label': `Copy: ${title}` }, 'Copy');
  copy.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = 'Copied';
      setTimeout(() => fill(copy, 'Copy'), 2000);
    } catch (refused) {
      // Only pages from localhost or over TLS have a clipboard.
      /** @type {Selection} */ (getSelection()).selectAllChildren(block);
      copy.textContent = 'Press Ctrl+C';
    }
  });
  return h('div', { class: 'command' },
    h('div', { class: 'row apart' }, h('span', { class: 'muted small' }, title), copy), block);
}

/**
 * What went wrong, and what to do about it.
 * @param {unknown} error
 * @param {Content} advice For a refusal that is not about the token.
 */
export function problem(error, advice = undefined) {
  const status = error instanceof ApiError ? error.status : 0;
  const message = error instanceof Error ? error.message : String(error);
  const needsToken = status === 401 || status === 403;
  return h('div', { class: 'notice error', role: 'alert' },
    h('p', {}, status === 401 ? 'This server needs a valid access token.' : message),
    needsToken ? h('button', { type: 'button', click: askForToken }, 'Enter a token') : advice);
}
